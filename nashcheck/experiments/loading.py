"""Finding experiments by name, and loading the user's own code and sending it to workers."""

import hashlib
import importlib.util
import pickle
import site
import sys
import sysconfig
import traceback
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

import cloudpickle  # type: ignore[import-untyped]

import reference_impl
from nashcheck.claims.papers import shipped_folders
from nashcheck.experiments.declaration import Experiment
from reference_impl import InputError


@cache
def shipped_experiments() -> dict[str, Experiment]:
    """The experiments of the papers that ship with nashcheck, by id."""
    modules = [
        import_module(f"nashcheck.papers.{one.name}.experiments") for one in shipped_folders()
    ]
    return {one.id: one for module in modules for one in module.EXPERIMENTS}


def find_experiments(name: str) -> list[Experiment]:
    """The experiments that a name stands for: a shipped ID, FILE.py:NAME, or all in FILE.py."""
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


PACKAGES = [Path(reference_impl.__file__).parent, Path(__file__).parents[1]]
LIBRARIES = [Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())]
LIBRARIES += [Path(sysconfig.get_path(name)) for name in ("stdlib", "scripts")]


@cache
def is_own(file: str) -> bool:
    """Whether a source file is neither Python's, nor installed, nor this project's."""
    installed = any(Path(file).is_relative_to(folder) for folder in PACKAGES + LIBRARIES)
    return file.endswith(".py") and not installed


def own_modules() -> list[ModuleType]:
    """The imported modules whose source is the user's own."""
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and is_own(str(vars(module).get("__file__")))
        and module.__name__ == name
    ]


@cache
def package_digest() -> str:
    """A hash of the source of nashcheck and reference_impl, by which to compare two installs.

    It leaves out the checks, which lie inside the package only in a wheel.
    """
    files = [file for package in PACKAGES for file in sorted(package.rglob("[!.]*.py"))]
    sources = [file.read_text("utf-8") for file in files if not file.name.startswith("test_")]
    return hashlib.sha256("".join(sources).encode()).hexdigest()


def pickled(measure: object) -> bytes:
    """Pickle a measurement with the code of the user's functions, which a worker may not have."""
    with ExitStack() as registered:
        for module in own_modules():
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(measure))
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"the measurement uses what workers cannot be sent: {error}"
            ) from error


def load_file(path: Path, name: str = "") -> ModuleType:
    """Import a Python file. As in a script, the modules beside it can be imported too."""
    file, name = str(path.resolve()), name or path.stem
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None or not path.is_file():
        raise InputError(f"there is no Python file {str(path)!r}")
    if name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == file:
            return sys.modules[name]
        raise InputError(f"{path} has the name of another module, {name}: rename it")
    sys.path.append(str(Path(file).parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[name]
        raise InputError(f"{path} did not load: {describe_error(error)}") from error
    return module


def describe_error(error: Exception) -> str:
    """The error in one line, with the last place in the user's code that it passed through."""
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    frames = [one for one in traceback.extract_tb(error.__traceback__) if is_own(one.filename)]
    if not frames:
        return text
    return f"{text} ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"
