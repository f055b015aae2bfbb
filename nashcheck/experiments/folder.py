"""A run's files: ID.csv, ID.svg and ID.png for each experiment, and rates.json for them all."""

import os
from collections.abc import Sequence
from itertools import count

from pydantic import TypeAdapter

from nashcheck.experiments.results import Result
from nashcheck.files import Output
from nashcheck.provenance import Provenance


def result_names(ids: Sequence[str]) -> list[str]:
    """The names of the files that a run of these experiments writes."""
    return ["rates.json", *(f"{name}.{kind}" for name in ids for kind in ("csv", "svg", "png"))]


def set_aside(output: Output, names: Sequence[str]) -> None:
    """Move these results to .earlier. They may have taken hours, so none is ever deleted.

    Still older results of the same names move on to the first free folder .earlier/1, .earlier/2...
    """
    if not names:
        return
    earlier = output.subfolder(".earlier")
    earlier.require_free(*names)
    free = next(str(k) for k in count(1) if not os.path.lexists(earlier.folder / str(k)))
    _move([name for name in earlier.own_files() if name in names], earlier, earlier.subfolder(free))
    _move(names, output, earlier)


def _move(names: Sequence[str], source: Output, destination: Output) -> None:
    for name in names:
        destination.write(name, (source.folder / name).read_bytes())
    source.remove(names)


def write_results(results: Sequence[Result], origin: Provenance, output: Output) -> None:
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
        output.write(name, content)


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
