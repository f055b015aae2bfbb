"""What an experiment found, and how it is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

from nashcheck.claims.evidence import Fit
from nashcheck.experiments.cells import Table, cells_of
from nashcheck.experiments.declaration import Experiment, Panel
from nashcheck.experiments.fits import Curve, curve_of
from nashcheck.profiles import Profile
from reference_impl import InputError


class Fits(dict[str, Fit]):
    """The fits of some curves, by name. Asked for another, it says why there is none."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        super().__init__({curve.name: curve.fit for curve in curves if curve.fit})
        self.unfitted = {curve.name: curve for curve in curves if not curve.fit}

    def __missing__(self, name: str) -> Fit:
        if name in self.unfitted:
            why = self.unfitted[name].describe() or "its Line has fit=None"
            raise KeyError(f"the line {name} has no fit: {why}")
        raise KeyError(f"no fit is named {name}. The fits are: {', '.join(self) or 'none'}")


@dataclass(frozen=True, eq=False)
class Result:
    """`panels` holds each panel that has points, with its curves."""

    experiment: Experiment
    table: Table
    panels: Sequence[tuple[Panel, Sequence[Curve]]]

    @classmethod
    def of(cls, experiment: Experiment, table: Table) -> "Result":
        panels = []
        for panel in experiment.panels:
            curves = [curve_of(table, panel, line) for line in panel.lines]
            if curves := [curve for curve in curves if len(curve.x) or curve.left_out]:
                panels.append((panel, curves))
        if not panels:
            raise InputError(f"{experiment.id}: no point matches the `where` of any line")
        return cls(experiment, table, panels)

    @property
    def curves(self) -> list[Curve]:
        return [curve for _, curves in self.panels for curve in curves]

    @property
    def fits(self) -> dict[str, Fit]:
        return Fits(self.curves)

    def __str__(self) -> str:
        """The id, and a line for each slope."""
        rows = [self.experiment.id]
        width = max(len(curve.name) for curve in self.curves)
        for curve in (curve for curve in self.curves if curve.line.fit):
            facts = [curve.describe()]
            if accepted := curve.line.accepted:
                verdict = "OUTSIDE" if curve.rejected else "within"
                facts.append(f"{verdict} {accepted[0]:g} to {accepted[1]:g}")
            rows.append(f"  {curve.name:{width}}  {', '.join(facts)}")
        return "\n".join(rows)


def measure_here(experiment: Experiment, profile: Profile = Profile.QUICK, seed: int = 0) -> Result:
    """Run an experiment in this process, and write nothing."""
    cells = cells_of(experiment, profile, seed)
    values = [cell.measure(experiment.measure) for cell in cells]
    return Result.of(experiment, Table.of(cells, values))
