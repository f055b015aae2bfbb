"""From a name on the command line to experiments."""

from pathlib import Path

from nashcheck.experiments.builtin import EXPERIMENTS
from nashcheck.experiments.declaration import Experiment
from nashcheck.experiments.own_code import load_file
from reference_impl import InputError


def find_experiments(name: str) -> list[Experiment]:
    """A built-in ID, FILE.py:NAME, or FILE.py for every experiment that the file declares."""
    if name in EXPERIMENTS:
        return [EXPERIMENTS[name]]
    file, _, variable = (name, "", "") if name.endswith(".py") else name.rpartition(":")
    if not file:
        raise InputError(
            f"there is no experiment {name!r}; give FILE.py:NAME or one of {', '.join(EXPERIMENTS)}"
        )
    declared = {
        key: value
        for key, value in vars(load_file(Path(file))).items()
        if isinstance(value, Experiment) and value not in EXPERIMENTS.values()
    }
    if not declared:
        raise InputError(f"{file} declares no Experiment at its top level")
    if found := [one for key, one in declared.items() if variable in ("", key, one.id)]:
        return found
    raise InputError(f"{file} has no experiment {variable!r}, only {', '.join(declared)}")
