"""Mutation testing of reference_impl. docs/mutation.md gives the method and the results."""
