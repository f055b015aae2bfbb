"""A run's files: ID.csv, ID.svg and ID.png for each experiment, and rates.json for them all."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from nashcheck.experiments.results import Rates, Result
from nashcheck.files import replacing, write_text
from nashcheck.provenance import Provenance
from reference_impl import InputError

EARLIER = ".earlier"
"""The folder to which old results move. They are not deleted, as they may have taken hours."""

KINDS = "csv", "svg", "png"


def set_aside(out: Path, ids: Iterable[str] | None = None) -> None:
    """Move rates.json away, with the files of the experiments `ids`, by default all that it lists.

    A file of the user's that has the name of a result stays where it is, and stops the run.
    """
    summary, listed = out / "rates.json", []
    if summary.exists():
        try:
            listed = [one.id for one in Rates.model_validate_json(summary.read_bytes()).experiments]
        except ValidationError:
            raise _in_the_way(summary) from None
    old = [summary] if summary.exists() else []
    for name in listed if ids is None else ids:
        files = [path for kind in KINDS if (path := out / f"{name}.{kind}").exists()]
        if files and name not in listed and not _holds_cells(files[0]):
            raise _in_the_way(files[0])
        old += files
    for path in old:
        (out / EARLIER).mkdir(exist_ok=True)
        path.replace(out / EARLIER / path.name)


def write_results(results: Sequence[Result], origin: Provenance, out: Path) -> None:
    """Nothing is written until all is drawn, and rates.json comes last."""
    from nashcheck.experiments.plots import picture  # workers have no use for matplotlib

    contents = {
        f"{result.experiment.id}.{kind}": (
            result.table.csv().encode() if kind == "csv" else picture(result, kind)
        )
        for result in results
        for kind in KINDS
    }
    for name, content in contents.items():
        with replacing(out / name) as scratch:
            scratch.write_bytes(content)
    rates = Rates(provenance=origin, experiments=[result.summary() for result in results])
    write_text(out / "rates.json", rates.model_dump_json(indent=1) + "\n")


def _holds_cells(path: Path) -> bool:
    with path.open("rb") as file:
        return b"repeat" in file.readline(2**16).strip().split(b",")


def _in_the_way(path: Path) -> InputError:
    return InputError(f"{path} is not a result of rates: move it, or choose another folder")
