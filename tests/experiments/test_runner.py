"""Files, pictures, kept cells and workers."""

import csv
import json
import os
import socket
from dataclasses import dataclass
from enum import Enum
from functools import partial
from xml.etree import ElementTree

import matplotlib
import pytest

from nashcheck.experiments import Line, Panel, grid, plots, run, store, workers
from nashcheck.experiments.plots import picture
from nashcheck.experiments.results import measure_here
from reference_impl import InputError


def test_the_files_hold_the_cells_and_the_fit(experiment, tmp_path):
    (result,) = run(experiment(), out=tmp_path, seed=3, jobs=1)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {".cells", "rates.json", "square.csv", "square.png", "square.svg"}
    rates = json.loads((tmp_path / "rates.json").read_text())
    (fit,) = rates["experiments"][0]["fits"]
    assert (rates["format"], rates["provenance"]["seed"], fit["name"]) == (1, 3, "y:x")
    assert fit["interval"][0] < fit["slope"] == pytest.approx(2, abs=0.1)
    rows = list(csv.DictReader((tmp_path / "square.csv").read_text().splitlines()))
    assert [(row["x"], row["repeat"]) for row in rows] == [(x, k) for x in "1248" for k in "0123"]
    assert [float(row["y"]) for row in rows] == result.table["y"].ravel().tolist()
    assert (tmp_path / "square.png").read_bytes().startswith(b"\x89PNG")


def test_a_picture_keeps_text_as_text_and_ignores_the_users_style(experiment):
    label = r"<b>$\frac$ & -co"
    result = measure_here(experiment(panels=[Panel("x", [Line("y", label, 2)], title=label)]))
    svg = picture(result, "svg")
    with matplotlib.rc_context({"axes.facecolor": "red"}):
        assert picture(result, "svg") == svg
    texts = [text.strip() for text in ElementTree.fromstring(svg).itertext()]
    assert {label, "A caption.", "x", "y"} <= set(texts)
    assert f"{label}: {result.curves[0].describe()}" in texts


@pytest.mark.parametrize("value", [0, 1, float("inf")])
def test_a_flat_or_empty_line_is_still_drawn(experiment, value):
    svg = picture(measure_here(experiment(measure=lambda rng, x: {"y": value})), "svg")
    assert (b"slope 0.00" if value == 1 else b"no slope") in svg


def test_a_failed_picture_leaves_the_old_one_whole(experiment, tmp_path, monkeypatch):
    run(experiment(), out=tmp_path, jobs=1)
    before = (tmp_path / "square.svg").read_bytes()
    monkeypatch.setattr(plots, "picture", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(experiment(), out=tmp_path, seed=1, jobs=1)
    assert (tmp_path / "square.svg").read_bytes() == before
    assert not (tmp_path / "rates.json").exists()


def test_two_experiments_cannot_share_files(experiment, tmp_path):
    with pytest.raises(InputError, match="two experiments have the id 'square'"):
        run(experiment(), experiment(id="Square"), out=tmp_path)


def test_only_new_or_damaged_cells_are_measured(experiment, tmp_path, capsys):
    def announced(rng, x):
        print(x)
        return {"y": x}

    def measured(**changes):
        seed = changes.pop("seed", 0)
        run(experiment(measure=announced, **changes), out=tmp_path, seed=seed, jobs=1)
        return capsys.readouterr().out.split()

    assert len(measured()) == 16
    assert measured() == []
    next((tmp_path / ".cells").glob("*/*.json")).write_text("")
    assert len(measured()) == 1
    assert measured(points=grid(x=[8, 16])) == ["16"] * 4
    assert len(measured(seed=1)) == 16


def test_what_cannot_be_sent_to_a_worker_is_named(experiment, tmp_path):
    with pytest.raises(InputError, match=r"cannot be sent.*generator"):
        run(experiment(measure=closure(x for x in "ab")), out=tmp_path)


def test_a_local_worker_that_dies_is_reported(experiment, tmp_path):
    here = os.getpid()
    with pytest.raises(ChildProcessError, match="a worker died"):
        run(
            experiment(measure=lambda rng, x: os.getpid() == here or os._exit(1)),
            out=tmp_path,
            jobs=2,
        )


def closure(factor):
    return lambda rng, x: {"y": factor * x}


def of_a_class(factor):
    @dataclass
    class Law:
        power: int = 1

        def __call__(self, rng, x):
            return {"y": factor * x**self.power}

    return Law()


def of_an_enum(factor):
    return closure(Enum("Level", {"HIGH": factor}).HIGH)


def as_in_a_notebook(factor):
    cell = f"def scale(x): return {factor} * x\ndef measure(rng, x): return {{'y': scale(x)}}"
    exec(cell, names := {"__name__": "__main__"})
    return names["measure"]


@pytest.mark.parametrize(
    "make",
    [
        closure,
        of_a_class,
        of_an_enum,
        as_in_a_notebook,
        lambda factor: partial(max, key={factor, "a"}),
    ],
)
def test_the_fingerprint_follows_the_measurement(make):
    assert store.fingerprint(make(2)) == store.fingerprint(make(2)) != store.fingerprint(make(3))


def test_the_fingerprint_follows_the_package_and_the_libraries(tmp_path, monkeypatch):
    def fingerprint():
        return store.fingerprint(closure(2))

    monkeypatch.setattr(store, "PACKAGES", [tmp_path])
    monkeypatch.setattr(store, "package_digest", store.package_digest.__wrapped__)
    (tmp_path / "solvers").mkdir()
    seen = [fingerprint()]
    for source in "step = 1", "step = 2":
        (tmp_path / "solvers" / "newton.py").write_text(source)
        seen.append(fingerprint())
    monkeypatch.setattr(store, "_environment", lambda: b"another numpy")
    assert len({*seen, fingerprint()}) == 4


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as running:
        yield running


def test_a_cluster_that_loses_a_worker_gives_the_same_cells(experiment, cluster, tmp_path):
    steady, grave, here = experiment().measure, tmp_path / "grave", os.getpid()

    def fatal_once(rng, x):
        assert os.getpid() != here
        if x == 4 and not grave.exists():
            grave.touch()
            os._exit(1)
        return steady(rng, x)

    address = cluster.scheduler_address
    (result,) = run(experiment(measure=fatal_once), out=tmp_path, scheduler=address)
    assert grave.exists()
    assert result.table.csv() == measure_here(experiment()).table.csv()


def test_a_cluster_with_other_code_is_refused(experiment, cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "package_digest", lambda: "another version")
    with pytest.raises(InputError, match="other nashcheck code"):
        run(experiment(), out=tmp_path, scheduler=cluster.scheduler_address)
    assert not list(tmp_path.rglob("*.json"))


def test_a_silent_scheduler_is_named(experiment, tmp_path, monkeypatch):
    pytest.importorskip("distributed", reason="the dask extra is not installed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers at 'tcp://127"):
            run(experiment(), out=tmp_path, scheduler=f"tcp://127.0.0.1:{unheard.getsockname()[1]}")
