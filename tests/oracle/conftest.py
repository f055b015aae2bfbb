import os
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
from click.testing import CliRunner

from nashcheck.cli import app
from nashcheck.oracle import reference
from nashcheck.oracle.protocol import COMPARED

EXAMPLES = Path(__file__).parents[2] / "examples"


def pytest_addoption(parser):
    seeds = int(os.environ.get("NASHCHECK_ORACLE_SEEDS", "1"))
    parser.addoption("--oracle-seeds", type=int, default=seeds, help="Seeds for the sweeps.")


def pytest_generate_tests(metafunc):
    if "sweep_seed" in metafunc.fixturenames:
        seeds = range(metafunc.config.getoption("--oracle-seeds"))
        metafunc.parametrize("sweep_seed", seeds, scope="session")


@pytest.fixture
def examples():
    return EXAMPLES


@pytest.fixture
def plain():
    """The independent implementation, with one piece of its source replaced if need be."""

    def load(old="", new=""):
        source = (EXAMPLES / "plain_implementation.py").read_text(encoding="utf-8")
        assert not old or source.count(old) == 1
        module = ModuleType("plain")
        exec(source.replace(old, new), module.__dict__)
        return module.Plain()

    return load


@pytest.fixture
def mistaken():
    """The reference with a mistake, as a peer."""

    def peer(mistake):
        def answer(op, **args):
            with mistake.applied(must_run=False):
                return getattr(reference, op)(**args)

        return SimpleNamespace(**{op: partial(answer, op) for op in COMPARED})

    return peer


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command of nashcheck in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)
