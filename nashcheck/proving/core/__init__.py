"""The trusted core: all the code that can make a theorem. docs/proofs.md says what each file does."""
