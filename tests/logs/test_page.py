"""The certificate's page, in a browser."""

import numpy as np
import pandas as pd
import pytest

from nashcheck import certify
from nashcheck.logs.page import ShortLabels, rounded


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    """60 states of 10 × 10 actions with labels of 100 characters. Only the last has holes."""
    state, first, second = np.indices((60, 10, 10)).reshape(3, -1)
    named = {"state": state, "action_1": first, "action_2": second}
    log = pd.DataFrame(
        {name: [f"{name * 20:.98}{n:02}" for n in own] for name, own in named.items()}
    )
    log["reward"] = 0.5
    log["count"] = 1000 * ((state < 59) | (first < 8))
    folder = tmp_path_factory.mktemp("page")
    log.to_csv(folder / "long labels.csv", index=False)
    certify(folder / "long labels.csv", "uniform", out=folder)
    return (folder / "certificate.html").read_text(encoding="utf-8")


def opened(browser, html, width):
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
    page.set_content(html)
    return page


@pytest.mark.slow
def test_the_holes_come_first_and_the_log_is_named(browser, html):
    page = opened(browser, html, 1280)
    assert page.locator(".heat").first.locator(".unplayed").count() == 20
    assert "long labels.csv" in page.title()


@pytest.mark.slow
@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (390, "screen"), (720, "print")])
def test_it_fits_and_keeps_its_bars(browser, html, width, media):
    page = opened(browser, html, width)
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    hidden = "all => all.filter(one => one.scrollWidth > one.clientWidth).length"
    assert page.locator(".scroll").evaluate_all(hidden) == 0
    assert page.locator(".heat td").first.bounding_box()["x"] < 200
    bar = page.locator(".track div").first
    assert bar.evaluate("bar => getComputedStyle(bar).printColorAdjust") == "exact"


@pytest.mark.slow
def test_the_print_is_short_and_spells_out_the_labels(browser, html):
    page = opened(browser, html, 720)
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollHeight") < 8 * 1040  # pages of A4
    assert page.locator(".place h3").all_inner_texts() == ["In every step and state"]
    ends, labels = (page.locator(f".labels {tag}").all_inner_texts() for tag in ("dt", "dd"))
    last_row = page.locator(".heat").first.locator("th").last.inner_text()
    assert labels[ends.index(last_row)] == f"{'action_1' * 20:.98}09"


def test_labels_that_differ_only_in_the_middle_stay_apart():
    short = ShortLabels()
    labels = [f"{'a' * 50}{k}{'z' * 50}" for k in (1, 2, 3, 1)]
    first, second, third, again = map(short, labels)
    assert len({first, second, third}) == 3
    assert again == first


def test_a_count_takes_four_characters():
    counts = 9999, 10_000, 999_499, 999_500, 9_960_000, 1e15
    assert list(map(rounded, counts)) == ["9999", "10k", "999k", "1.0M", "10M", "1.0P"]
