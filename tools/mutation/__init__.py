"""How many wrong formulas the suites notice. docs/mutation.md gives the method and the result."""
