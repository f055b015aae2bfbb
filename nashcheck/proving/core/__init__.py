"""The trusted core: all the code that can make a theorem. docs/trust.md describes it."""
