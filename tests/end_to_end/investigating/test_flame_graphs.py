"""The files of `explain -o`, in the programs that read them."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from browser import Browser, contrast
from harness import BUILD
from profiles import STACKS, WORK, costs, read_folded, samples

pytestmark = samples
PAIR = ("-r", 12, *(f"{STACKS} callers {WORK // 5} {more}" for more in (0, WORK)))
HOSTILE = "</script><img src=x onerror=document.title=1>"

# Each bar, with the colour that it is painted in.
BARS = """
const copy = new OffscreenCanvas(flame.canvas.width, flame.canvas.height).getContext('2d');
copy.drawImage(flame.canvas, 0, 0);
return flame.bars.map(({node, row, x, width, isAbove}) => ({
  name: flame.nameOf(node), row, x, width, isAbove,
  color: [...copy.getImageData(x + 1, row * BAR_HEIGHT + 1, 1, 1).data.slice(0, 3)]}));
"""


@pytest.fixture(scope="module")
def browser():
    started = Browser()
    yield started
    started.driver.quit()


def bars(browser):
    return {bar["name"]: bar for bar in reversed(browser.driver.execute_script(BARS))}


def element(browser, selector):
    return browser.driver.find_element(By.CSS_SELECTOR, selector)


def click(browser, bar):
    left, top = browser.driver.execute_script(
        "flame.canvas.scrollIntoView({block: 'center'});"
        "const {left, top} = flame.canvas.getBoundingClientRect(); return [left, top];")
    actions = ActionChains(browser.driver)
    actions.w3c_actions.pointer_action.move_to_location(
        left + bar["x"] + bar["width"] / 2, top + 18 * bar["row"] + 9).click()
    actions.perform()


def test_every_format_adds_up_to_the_table(site):
    files = ["a.folded", "a.pb.gz", "a.speedscope.json"]
    profile = site.json("explain", *(word for file in files for word in ("-o", file)), *PAIR)
    totals = [cost["value"] for cost in profile["total"]["costs"]]
    folded = read_folded(site.folder / "a.folded", sides=2)
    assert [sum(side) for side in zip(*folded.values())] == pytest.approx(totals, rel=1e-4)

    scope = json.loads((site.folder / "a.speedscope.json").read_text())
    for side, total in zip(scope["profiles"], totals):
        assert sum(side["weights"]) == pytest.approx(total) == side["endValue"]
        assert {tuple(scope["shared"]["frames"][at]["name"] for at in stack)
                for stack in side["samples"]} <= set(folded)

    if not shutil.which("go"):
        pytest.skip("go is missing")
    top = subprocess.check_output(
        ["go", "tool", "pprof", "-top", "-unit=ns", "-lines", "-sample_index=new", "a.pb.gz"],
        cwd=site.folder, text=True, env={**os.environ, "GOCACHE": str(BUILD / "go-cache")})
    assert float(re.search(r"of (\d+)ns total", top)[1]) == pytest.approx(totals[1], rel=1e-4)
    inclusive = re.search(r"(\d+)ns +[\d.]+% +spin \S+stacks.c:\d+", top)[1]
    assert float(inclusive) == pytest.approx(costs(profile, 1)["spin"]["inclusive"], rel=0.02)


@pytest.mark.parametrize("scheme, width", [("light", 1200), ("dark", 360)])
def test_a_change_has_colour_and_noise_is_grey(site, browser, scheme, width):
    site.ctl("explain", "-o", "a.html", *PAIR)
    browser.open(site.folder / "a.html", width=width, scheme=scheme)
    drawn = bars(browser)
    red, green, blue = drawn["by_parser"]["color"]
    assert red > green > blue and len(set(drawn["by_printer"]["color"])) == 1
    text = browser.driver.execute_script("return getComputedStyle(flame.canvas).color")
    assert all(contrast(text, "rgb({}, {}, {})".format(*drawn[name]["color"])) >= 4.5
               for name in ("by_parser", "by_printer"))
    click(browser, drawn["by_printer"])
    assert "noise" in element(browser, "#details").text
    assert bars(browser)["by_printer"]["width"] == drawn["all"]["width"] <= width
    assert "by_parser" not in bars(browser)
    element(browser, "canvas").send_keys(Keys.ARROW_LEFT)
    assert re.search(r"\(\+.* ±.*s\): by_parser in stacks", element(browser, "#details").text)
    Select(element(browser, "#direction")).select_by_value("last")
    drawn = bars(browser)
    assert [drawn[name]["row"] for name in ("inlined_loop", "spin", "by_parser")] == [1, 2, 3]
    assert len(set(drawn["by_parser"]["color"])) == 3


def test_names_stay_text(site, browser):
    site.ctl("explain", "-r", 1, "--warmup", 0, "-o", "a.html",
             f"{STACKS} generate {WORK} '{HOSTILE}'")
    Path((site.folder / "map-path").read_text()).unlink()
    browser.open(site.folder / "a.html")
    click(browser, bars(browser)[HOSTILE])
    assert HOSTILE in element(browser, "#details").text
    assert not browser.driver.find_elements(By.TAG_NAME, "img")


def test_100000_stacks_can_be_searched_turned_and_zoomed(site, browser):
    (site.folder / "a.html").write_bytes(subprocess.check_output([BUILD / "test-bin/many-stacks"]))
    browser.open(site.folder / "a.html", width=360, scheme="dark")
    element(browser, "#search").send_keys("F59")
    assert element(browser, "#matches").text == "1 found, in 10.0%"
    element(browser, "canvas").send_keys(Keys.ARROW_DOWN * 15)
    assert element(browser, "#details").text == "1.00 us, 0.0%: f50"
    Select(element(browser, "#direction")).select_by_value("last")
    drawn = bars(browser)
    assert drawn["f59"]["row"] == 1 and drawn["f59"]["color"] != drawn["f58"]["color"]
    assert drawn["f59"]["width"] == pytest.approx(drawn["all"]["width"] / 10)


def test_the_report_of_an_observed_run_plots_its_intervals(site, browser):
    busy = site.spawn(STACKS, "callers", 1000 * WORK)
    site.ctl("run", "--pid", busy.pid, "--budget", "300ms", "--interval", "50ms")
    site.ctl("report", "-o", "a.html")
    points = {name: points for chart in browser.open(site.folder / "a.html")
              for name, points in chart["points"].items()}
    assert len(points["busy cores"]) >= 3 and "page faults per second" in points
    assert 0.1 < max(point["y"] for point in points["busy cores"]) < 1.5
