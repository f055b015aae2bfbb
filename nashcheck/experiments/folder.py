"""A run's files: ID.csv, ID.svg and ID.png for each experiment, and rates.json for them all."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from nashcheck.experiments.declaration import ID
from nashcheck.experiments.results import Result
from nashcheck.files import replacing
from nashcheck.provenance import Provenance
from reference_impl import InputError

EARLIER = ".earlier"
"""The folder to which old results move. They are not deleted, as they may have taken hours."""

KINDS = "csv", "svg", "png"


class Listed(BaseModel):
    id: str = Field(pattern=f"^{ID}$")


class Listing(BaseModel):
    """What a later run reads of rates.json."""

    provenance: object
    experiments: list[Listed]


def set_aside(out: Path, ids: Iterable[str] | None = None) -> None:
    """Move rates.json away, with the files of the experiments `ids`, by default all that it lists.

    A file of the user's that has the name of a result stays where it is, and stops the run.
    """
    old = []
    listed = []
    if (summary := out / "rates.json").exists():
        try:
            listing = Listing.model_validate_json(summary.read_bytes())
        except ValidationError:
            raise _in_the_way(summary) from None
        listed = [one.id for one in listing.experiments]
        old.append(summary)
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

    contents = {}
    for result in results:
        contents[f"{result.experiment.id}.csv"] = result.table.csv().encode()
        for kind in "svg", "png":
            contents[f"{result.experiment.id}.{kind}"] = picture(result, kind)
    rates = {"format": 1, "provenance": origin, "experiments": [*map(_summary, results)]}
    contents["rates.json"] = TypeAdapter(dict).dump_json(rates, indent=1) + b"\n"
    for name, content in contents.items():
        with replacing(out / name) as scratch:
            scratch.write_bytes(content)


def _summary(result: Result) -> dict[str, object]:
    """`rejected` names the slopes that lie outside their accepted ranges, or have no fit."""
    points, repeats = result.table["repeat"].shape
    return {
        "id": result.experiment.id,
        "title": result.experiment.title,
        "caption": result.experiment.caption,
        "points": points,
        "repeats": repeats,
        "fits": [
            dict(curve.fit, accepted=curve.line.accepted and [*map(float, curve.line.accepted)])
            for curve in result.curves
            if curve.fit
        ],
        "rejected": [curve.name for curve in result.curves if curve.rejected],
    }


def _holds_cells(path: Path) -> bool:
    with path.open("rb") as file:
        return b"repeat" in file.readline(2**16).strip().split(b",")


def _in_the_way(path: Path) -> InputError:
    return InputError(f"{path} is not a result of rates: move it, or choose another folder")
