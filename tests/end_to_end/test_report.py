"""`counterctl report`, as a browser shows it."""
import json
import os
import random

import pytest

from browser import Browser, luminance
from harness import QUICK, WORKLOAD, kept, median, until

HOSTILE = ("</script><img src=x onerror=\"document.title='run'\">", "<!--<script>'\"&amp;")


@pytest.fixture(scope="module")
def browser():
    started = Browser()
    yield started
    started.driver.quit()


def report(site, *arguments):
    site.ctl("report", *arguments, "-o", "report.html")
    return site.folder / "report.html"


def report_of(site, run):
    """Of a result that the test has edited, to hold what a machine does not give on demand."""
    (site.folder / "run.json").write_text(json.dumps(run))
    return report(site, "run.json")


def go_file(site, name, times, samples=10):
    """Each benchmark's samples lie within 0.5% of its time. Later files are newer."""
    noise = random.Random(name)
    path = site.folder / name
    path.write_text("".join(
        f"Benchmark{benchmark} 1000 {time * noise.uniform(0.995, 1.005):.4f} ns/op\n"
        for benchmark, time in times.items() for _ in range(samples)))
    moment = 1_700_000_000 + 3600 * len(list(site.folder.iterdir()))
    os.utime(path, (moment, moment))
    return name


def of_kind(charts, kind):
    return [chart for chart in charts if chart["kind"] == kind]


def all_points(chart, prefix=""):
    return [point for label, points in chart["points"].items() if label.startswith(prefix)
            for point in points]


def ratios_from_top(chart):
    return [point["x"] for point in sorted(all_points(chart), key=lambda point: point["y"])]


def test_sum_has_throughput_against_size_with_caches_and_gaps(site, browser):
    run = site.json("run", "sum", "--variant", "scalar,auto", "--size", "4K,64K,1M", "-r", 5)
    run["host"]["caches"] = [{"level": 1, "bytes": 32 << 10}, {"level": 2, "bytes": 2 << 20},
                             {"level": 3, "bytes": 1 << 30}]
    cases = {case["name"]: case for case in run["cases"]}
    cases["sum/auto/u8/64K"]["metrics"]["throughput"] = {"source": "UNAVAILABLE", "reason": "x"}
    charts = browser.open(report_of(site, run))
    assert [chart["kind"] for chart in charts] == ["throughput", *["distribution"] * 3, "clock"]
    curves = charts[0]
    assert [(point["x"], point["y"]) for point in curves["points"]["scalar"]] == [
        (size, median(cases[f"sum/scalar/u8/{name}"], "throughput"))
        for size, name in ((4 << 10, "4K"), (64 << 10, "64K"), (1 << 20, "1M"))]
    assert curves["points"]["auto"][1]["y"] is None
    assert curves["shapes"]["scalar"] != curves["shapes"]["auto"]
    assert curves["rules"] == [{"x": 32 << 10, "label": "L1 32K"}, {"x": 2 << 20, "label": "L2 2M"}]
    assert curves["ranges"]["x"][1] > 2 << 20 and "L3 1G" in curves["text"]
    assert charts[1]["ticks"]["y"] == ["scalar", "auto"]
    assert [rule["label"] for rule in charts[-1]["rules"]] == ["4K", "64K", "1M"]


def test_page_says_what_the_terminal_says(site, browser):
    shown = site.ctl(*QUICK).stdout
    bars = browser.open(report(site), width=360)[0]
    assert bars["kind"] == "bars" and bars["ranges"]["x"][0] == 0
    assert bars["points"]["median"][0]["x"] == median(site.json("show", "last")["cases"][0],
                                                      "throughput")
    assert set(shown.split()) <= set(browser.text().split())


def with_samples(run, count):
    """Every tenth is set aside, and one of those kept is by far the slowest."""
    case = run["cases"][0]
    case["metrics"]["frequency"]["source"] = "ESTIMATED"
    case["samples"] = [{"round": at, "values": {"wall-time": 1000 + at % 37},
                        "evidence": {"frequency_hz": 3e9 + at % 7 * 1e6}} for at in range(count)]
    for sample in case["samples"][9::10]:
        sample["set_aside"] = "preemption: off the CPU"
    case["samples"][13].update(values={"wall-time": 9e6}, evidence={"frequency_hz": 1e9})
    return run


def test_samples_that_were_set_aside_are_marked(site, browser):
    run = with_samples(site.json(*QUICK), 40)
    del run["cases"][0]["samples"][0]["evidence"]
    _, spread, clock = browser.open(report_of(site, run))
    assert [point["x"] for point in clock["points"]["set aside"]] == [10, 20, 30, 40]
    assert "preemption" in clock["points"]["set aside"][0]["tip"][-1]
    assert clock["shapes"]["set aside"] != clock["shapes"]["kept"]
    assert len(clock["points"]["kept"]) == 35 and "unknown for 1 sample" in clock["text"]
    assert "4 of 40 samples set aside: preemption (4)" in clock["text"]
    assert clock["titles"]["y"] == "clock speed (estimated)"
    assert len(all_points(spread, "kept")) == len(kept(run["cases"][0]))
    assert len(spread["points"]["set aside"]) == 4


def test_many_samples_are_thinned_but_keep_their_extremes(site, browser):
    page = report_of(site, with_samples(site.json(*QUICK), 20_000))
    assert page.stat().st_size < 600_000
    _, spread, clock = browser.open(page)
    assert "Thinned" in spread["text"] and "Thinned" in clock["text"]
    assert [point["tip"][1] for point in spread["points"]["kept, off scale"]] == ["9.000 ms"]
    assert spread["ranges"]["x"][1] < 2000
    assert (14, 1e9) in [(point["x"], point["y"]) for point in clock["points"]["kept"]]
    for chart in (spread, clock):
        assert 0.05 < len(all_points(chart, "set aside")) / len(all_points(chart)) < 0.15


def test_command_and_its_regions_have_distributions(site, browser):
    run = site.json("run", "-r", 4, "--", WORKLOAD, "regions", 4)
    whole, regions = of_kind(browser.open(report(site), width=360), "distribution")
    assert sorted(point["x"] for point in all_points(whole, "kept")) == sorted(
        sample["values"]["wall-time"] for sample in kept(run["cases"][0]))
    assert sorted(name[-5:] for name in regions["ticks"]["y"]) == ["inner", "outer"]
    assert regions["titles"]["x"] == "wall-time against its median"


def test_hostile_names_stay_text(site, browser):
    site.ctl("compare", "-r", 6, "--label", HOSTILE[0], "--name", HOSTILE[0], "--name", HOSTILE[1],
             "true", "true")
    charts = browser.open(report(site), width=360)
    assert [chart["kind"] for chart in charts] == ["ratios", "distribution", "clock"]
    assert browser.evaluate("return document.querySelectorAll('img, [onerror]').length") == 0
    for name in HOSTILE:
        assert name in browser.text() and name in browser.driver.title
        assert name in charts[1]["alternative"]
    assert "…" in charts[1]["ticks"]["y"][0] and browser.tooltip_title(1) in HOSTILE


def test_policy_forbids_loading_anything(site, browser):
    site.ctl(*QUICK)
    page = report(site)
    assert "Released under the MIT License" in page.read_text()
    browser.open(page)
    (site.folder / "other.js").write_text("document.title = 'loaded'")
    browser.evaluate("document.body.append(Object.assign(document.createElement('script'),"
                     "{src: 'other.js'}))")
    assert "Content Security Policy" in until(browser.complaints)[0]
    assert browser.driver.title != "loaded"


def test_suite_has_a_sorted_ratio_for_each_benchmark(site, browser):
    commands = {"idle": "true {n}", "nap": "sleep 0.0{n}", "broken": "false {n}"}
    (site.folder / "suite.toml").write_text("".join(
        f'[[benchmark]]\nname = "{name}"\ncommand = "{command}"\n'
        for name, command in commands.items()))
    site.ctl("compare", "--suite", "suite.toml", "--set", "n=01,1", "-r", 6, status=1)
    rows = [row for row in site.json("show", "last", status=None)["comparison"]["rows"]
            if row["decides"] and "ratio" in row]
    charts = browser.open(report(site))
    assert ratios_from_top(charts[0]) == sorted((row["ratio"] for row in rows), reverse=True)
    assert sorted(charts[0]["ticks"]["y"]) == ["idle", "nap"]
    assert [len(chart["ticks"]["y"]) for chart in of_kind(charts, "distribution")] == [2, 2]
    assert "broken" in browser.text()


def test_diff_is_sorted_on_a_log_axis_and_readable_in_both_schemes(site, browser):
    old = go_file(site, "old.txt", {"Same": 100, "Gain": 400, "Loss": 100, "Gone": 1, "Away": 5})
    new = go_file(site, "new.txt", {"Same": 100, "Gain": 100, "Loss": 300, "Away": 0.001})
    ratios, *spreads = browser.open(report(site, old, new), width=360)
    assert ratios["types"]["x"] == "logarithmic"
    assert ratios_from_top(ratios) == pytest.approx([3, 1, 0.25], rel=0.01)
    assert [name[-4:] for name in ratios["ticks"]["y"]] == ["Loss", "Same", "Gain"]
    assert len({ratios["shapes"][verdict] for verdict in ("worse", "better")}) == 2
    assert "Not drawn: 1 benchmark" in ratios["text"] and "Gone" in browser.text()
    assert "Gain" in spreads[0]["text"] and spreads[0]["ticks"]["y"] == [old, new]
    assert luminance(browser.background()) > 0.9 and browser.least_contrast() >= 4.5

    browser.set_scheme("dark")
    until(lambda: browser.charts()[0]["color"] != ratios["color"])
    assert luminance(browser.background()) < 0.1 and browser.least_contrast() >= 4.5
    assert browser.complaints() == []


def test_many_benchmarks_are_capped_and_keep_both_ends(site, browser):
    old = go_file(site, "old.txt", {f"B{at}": 1000 for at in range(700)}, samples=1)
    new = go_file(site, "new.txt", {f"B{at}": 500 + at for at in range(700)}, samples=1)
    charts = browser.open(report(site, old, new))
    shape, ends = of_kind(charts, "ratios")
    assert len(all_points(shape)) == 600 and "600 of 700" in shape["text"]
    assert len(all_points(ends)) == 50
    assert ratios_from_top(ends)[0] == ratios_from_top(shape)[0] == pytest.approx(1.2, rel=0.02)
    assert ratios_from_top(ends)[-1] == ratios_from_top(shape)[-1] == pytest.approx(0.5, rel=0.02)
    assert len(of_kind(charts, "distribution")) == 24 and "only the 24" in browser.text()


def test_history_marks_its_change_on_each_host(site, browser):
    for at in range(14):
        name = go_file(site, f"{at}.txt", {"Parse": 100 if at < 8 else 130}, samples=3)
        site.ctl("import", "--label", f"v{at}", "--host", "one", name)
    site.ctl("import", "--host", HOSTILE[0], go_file(site, "other.txt", {"Parse": 50}))
    case = site.json("show", "last")["cases"][0]["name"]
    charts = browser.open(report(site, "--history", case), width=360, scheme="dark")
    other, one = sorted(charts, key=lambda chart: len(chart["points"]["median"]))
    assert HOSTILE[0] in other["text"] and other["rules"] == []
    assert [point["y"] for point in one["points"]["median"]] == pytest.approx(
        [100] * 8 + [130] * 6, rel=0.01)
    assert [point["tip"][0] for point in one["points"]["change for the worse"]] == ["v8"]
    assert [(rule["x"], rule["label"][-5:]) for rule in one["rules"]] == [(7.5, "worse")]
    assert 2 <= len(one["ticks"]["x"]) <= 3  # More commits' names would overlap.
    assert browser.least_contrast() >= 4.5


def test_imported_run_without_time_or_evidence(site, browser):
    (site.folder / "go.txt").write_text("BenchmarkA 1 0 allocs/op\nBenchmarkB 1 7 allocs/op\n" * 3)
    site.ctl("import", "go.txt")
    charts = browser.open(report(site))
    assert [chart["kind"] for chart in charts] == ["distribution"] * 2
    assert [{point["x"] for point in all_points(chart)} for chart in charts] == [{0}, {7}]


def test_failed_run_shows_its_error_and_no_plot(site, browser):
    site.ctl("run", "--", "false", status=1)
    assert browser.open(report(site), width=360) == []
    assert "FAILED" in browser.text() and "Error: " in browser.text()
    assert browser.least_contrast() >= 4.5


def test_output_goes_to_a_default_file_that_only_a_report_may_hold(site):
    site.ctl(*QUICK)
    default = site.folder / "counters-report.html"
    site.ctl("report")
    site.ctl("report")
    assert site.ctl("report", "-o", "-").stdout == default.read_text()
    default.write_text("notes")
    assert site.ctl("report", status=None).returncode != 0
    assert default.read_text() == "notes"
