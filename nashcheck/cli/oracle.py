"""`nashcheck check`, `serve` and `vectors`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from nashcheck.cli.options import DEFAULT_OUT, Out, Seed, clearing

app = typer.Typer()

CHECK_EXAMPLES = """\b
Examples:
  nashcheck check my_sbmm:Implementation
  nashcheck check my_learner:learn
  nashcheck check -- node peer.js"""


def _file(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="FILE", exists=True, dir_okay=False, help=text
    )
    return option


def _clear_report(out: Path, options: dict[str, Any]) -> None:
    from nashcheck.oracle.runner import discard_report

    discard_report(out, Path(options["replay"]) if options.get("replay") else None)


def _clear_vectors(out: Path, options: dict[str, Any]) -> None:
    from nashcheck.oracle.vectors import discard_vectors

    discard_vectors(out)


@app.command(cls=clearing(_clear_report), epilog=CHECK_EXAMPLES)
def check(
    target: Annotated[
        list[str],
        typer.Argument(
            metavar="MODULE:OBJECT | -- COMMAND...",
            help="A Python object or function, looked up from this folder, or a program that "
            "speaks the protocol.",
        ),
    ],
    seed: Seed = 0,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to wait for each answer.")
    ] = 20,
    out: Out = DEFAULT_OUT,
    op: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Check only this op. Repeatable.")
    ] = None,
    atol: Annotated[float, typer.Option(metavar="X", help="Absolute tolerance.")] = 1e-6,
    rtol: Annotated[float, typer.Option(metavar="X", help="Relative tolerance.")] = 1e-6,
    known_failures: Annotated[Path | None, _file('TOML lines of the form op = "reason".')] = None,
    shrink: Annotated[
        float, typer.Option(metavar="SECONDS", help="Time to shrink the first failure; 0 for none.")
    ] = 4,
    replay: Annotated[Path | None, _file("Check only the case in this witness file.")] = None,
) -> None:
    """Check another implementation, and write check.json and check.html."""
    from nashcheck.oracle import display, examination, known, peers, results, runner
    from nashcheck.oracle.protocol import OPERATIONS
    from nashcheck.progress import progress

    only, its_seed = results.read_witness(replay) if replay else (None, None)
    if only and op and op != [only.op]:
        raise typer.BadParameter(f"the witness is for {only.op} alone", param_hint="--op")
    excuses = known.read_known(known_failures) if known_failures else {}
    seed = seed if its_seed is None else its_seed
    settings = examination.Settings(seed, atol, rtol, excuses, 0 if only else shrink, curves=True)
    peer = peers.Peer(target, timeout)
    out.mkdir(parents=True, exist_ok=True)
    with peer, progress() as bars:
        ops = [only.op] if only else op
        task = bars.add_task("ops", total=len(set(ops or OPERATIONS)))
        report = runner.run_checks(peer, settings, ops, only, lambda: bars.advance(task))
    runner.write_report(report, out, target, timeout)
    display.show(report, out)
    raise typer.Exit(0 if report.passed else 1)


@app.command(epilog="""Example: echo '{"id": 1, "op": "hello"}' | nashcheck serve""")
def serve() -> None:
    """Answer the protocol with the reference, on standard input and output."""
    from nashcheck.oracle import reference, server

    server.serve(reference, sys.stdin.buffer, sys.stdout.buffer)


@app.command(cls=clearing(_clear_vectors), epilog="Example: nashcheck vectors --out vectors")
def vectors(out: Out = DEFAULT_OUT / "vectors") -> None:
    """Export fixed cases with their answers as JSON: one file for each op, and schema.json."""
    from nashcheck.oracle.vectors import write_vectors

    print(f"Wrote {write_vectors(out)} cases and their schema to {out}")
