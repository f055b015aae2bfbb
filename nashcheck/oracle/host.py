"""Serve MODULE:OBJECT from a process of its own, so that it can be timed out like a command."""

import importlib
import os
import sys
from pathlib import Path

from nashcheck.oracle.server import serve
from reference_impl import InputError


def load(target: str) -> object:
    """The object of `package.module:name` or `path/file.py:name`. A class is instantiated."""
    module, _, name = target.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder = (folder / module).parent
        module = Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        found: object = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise  # the module is there, and it is one of its imports that is missing
        raise InputError(
            f"there is no module {module} in {folder}, and none is installed"
        ) from None
    for attribute in filter(None, name.split(".")):
        if not hasattr(found, attribute):
            raise InputError(f"there is no {attribute} in {found!r}")
        found = getattr(found, attribute)
    return found() if isinstance(found, type) else found


def main(target: str) -> None:
    # The protocol moves to private descriptors: what the object prints goes to standard error.
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        implementation = load(target)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(os.EX_USAGE)
    serve(implementation, requests, answers)


if __name__ == "__main__":
    main(sys.argv.pop())
