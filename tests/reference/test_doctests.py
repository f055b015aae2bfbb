"""The examples in the reference's docstrings give what they say."""

import doctest
import importlib
import pkgutil

import pytest

import reference_impl

EXAMPLES = [
    example
    for module in pkgutil.walk_packages(reference_impl.__path__, "reference_impl.")
    for example in doctest.DocTestFinder().find(importlib.import_module(module.name))
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_example(example):
    assert doctest.DocTestRunner().run(example).failed == 0
