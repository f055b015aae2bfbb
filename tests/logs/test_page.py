"""The certificate's page, in a browser."""

import numpy as np
import pandas as pd
import pytest

from nashcheck import certify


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


def test_the_holes_come_first_and_the_log_is_named(browser, html):
    page = opened(browser, html, 1280)
    assert page.locator(".heat").first.locator(".unplayed").count() == 20
    assert "long labels.csv" in page.title()


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (390, "screen"), (720, "print")])
def test_it_fits_and_keeps_its_bars(browser, html, width, media):
    page = opened(browser, html, width)
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".heat td").first.bounding_box()["x"] < 200
    bar = page.locator(".track div").first
    assert bar.evaluate("bar => getComputedStyle(bar).printColorAdjust") == "exact"
