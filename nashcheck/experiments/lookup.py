"""From a name on the command line to experiments."""

import sys
from functools import cache
from importlib import import_module
from pathlib import Path

from nashcheck.claims.papers import shipped_folders
from nashcheck.experiments.declaration import Experiment
from nashcheck.experiments.own_code import load_file
from reference_impl import InputError


@cache
def shipped_experiments() -> dict[str, Experiment]:
    """The experiments of the papers that ship with nashcheck, by id."""
    modules = [
        import_module(f"nashcheck.papers.{one.name}.experiments") for one in shipped_folders()
    ]
    return {one.id: one for module in modules for one in module.EXPERIMENTS}


def find_experiments(name: str) -> list[Experiment]:
    """A built-in ID, FILE.py:NAME, or FILE.py for every experiment that the file declares."""
    shipped = shipped_experiments()
    if name in shipped:
        return [shipped[name]]
    file, _, variable = (name, "", "") if name.endswith(".py") else name.rpartition(":")
    if not file:
        raise InputError(
            f"there is no experiment {name!r}; give FILE.py:NAME or one of {', '.join(shipped)}"
        )
    sys.dont_write_bytecode = True  # no __pycache__ beside the user's file
    declared = {
        key: value
        for key, value in vars(load_file(Path(file))).items()
        if isinstance(value, Experiment) and value not in shipped.values()
    }
    if not declared:
        raise InputError(f"{file} declares no Experiment at its top level")
    if found := [one for key, one in declared.items() if variable in ("", key, one.id)]:
        return found
    raise InputError(f"{file} has no experiment {variable!r}, only {', '.join(declared)}")
