"""`counterctl report`, as a browser shows it."""
import json
import os
import random
import re

import pytest

from browser import Browser, check_texts, luminance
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


def test_without_chart_js_a_report_lacks_only_its_plots(site, browser):
    site.ctl(*QUICK)
    page = report(site)
    page.write_text(re.sub(r"(?s)(</footer>\n<script>).*?(</script>)", r"\1\2", page.read_text()))
    browser.complaints()  # Those of earlier pages.
    browser.driver.get(page.as_uri())
    assert browser.complaints() == []
    assert "built without Chart.js" in browser.text() and "throughput" in browser.text()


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


def test_a_parameter_is_the_axis_of_a_plot(site, browser):
    run = site.json("run", "--set", "n=10,2,30", "-r", 3, "--", "echo", "{n}")
    chart = browser.open(report_of(site, run))[0]
    (points,) = chart["points"].values()
    times = {int(case["name"].split()[-1]): median(case, "wall-time") for case in run["cases"]}
    assert chart["kind"] == "parameter"
    assert [(point["x"], point["y"]) for point in points] == sorted(times.items())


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
    assert sorted(regions["names"]) == ["outer", "outer/inner"]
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
    assert charts[1]["names"] == list(HOSTILE) and browser.tooltip_title(1) in HOSTILE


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
    assert [name[-4:] for name in ratios["names"]] == ["Loss", "Same", "Gain"]
    assert len({ratios["shapes"][verdict] for verdict in ("worse", "better")}) == 2
    assert "Not drawn: 1 benchmark" in ratios["text"] and "Gone" in browser.text()
    assert "Gain" in spreads[0]["text"] and spreads[0]["names"] == [old, new]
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


def test_pointer_means_the_row_that_it_is_in(site, browser):
    times = {"Far": 400, "Near": 105, "Gain": 50}
    old = go_file(site, "old.txt", dict.fromkeys(times, 100))
    page = report(site, old, go_file(site, "new.txt", times))
    for width in (1100, 390):
        browser.open(page, width=width)
        for row, name in enumerate(times):
            for x in (1.02, 3.9, None):
                for y in (row - 0.2, row + 0.2):
                    assert browser.point_at(0, x, y)[0].endswith(name), (width, x, y)
        # The other side's samples lie straight above or below.
        assert browser.point_at(1, 400, 0)[0] == old
        assert browser.point_at(1, 100, 1)[0] == "new.txt"
        assert browser.point_at(0, 1.02, 3.2) == []


def test_pointer_means_the_bar_that_it_is_on(site, browser):
    run = site.json("run", "sum", "--variant", "scalar,auto", "--size", "4K", "-r", 3)
    for case, rate in zip(run["cases"], (1e9, 2e10)):
        case["metrics"]["throughput"].update(median=rate, low=rate, high=rate)
    browser.open(report_of(site, run))
    assert [browser.point_at(0, 1e9, row)[0] for row in (0, 1)] == ["scalar", "auto"]


def test_each_row_shows_its_whole_name_and_its_change_on_a_phone(site, browser):
    names = [f"Checksum/polynomial={kind}/size={size}kB/align={align}-8"
             for kind in ("IEEE", "Koopman", "Castagnoli") for size in (1, 2, 4, 8, 16, 32)
             for align in (0, 1)]
    old = go_file(site, "old.txt", dict.fromkeys(names, 100))
    new = go_file(site, "new.txt", {name: 400 - 10 * at for at, name in enumerate(names)})
    rows = [(row["name"], 100 * (row["ratio"] - 1)) for row in site.json("diff", old, new)["rows"]]
    assert len(rows) == len(names)

    def check(chart):
        check_texts(chart)
        assert chart["names"] == [name for name, _ in rows]
        assert [float(note.split("%")[0]) for note in chart["notes"]] == pytest.approx(
            [change for _, change in rows], abs=0.51)

    check(browser.open(report(site, old, new), width=1100)[0])
    browser.set_width(390)
    until(lambda: browser.evaluate(
        "return Object.values(Chart.instances).every(chart => chart.chartArea.width > 200)"
        " && Chart.getChart(document.querySelector('canvas')).width < 390"))
    check(browser.charts()[0])
    notes = browser.open(report(site, old, new), width=390)[0]["notes"]
    for scrolled in (0, 1000):
        for texts, (name, _), note in zip(browser.table_in_sight(scrolled), rows, notes):
            assert texts[0] == name and texts[1].startswith(note.split()[0])


def import_history(site, times, label="v{}"):
    """All at one commit. Returns the case's name."""
    for at, time in enumerate(times, 1):
        site.ctl("import", "--label", label.format(at), "--host", "one", "--commit", "a7" * 20,
                 go_file(site, f"{at}.txt", {"Parse": time}, samples=3))
    return site.json("show", "last")["cases"][0]["name"]


def test_history_at_one_commit_names_runs_by_their_labels(site, browser):
    case = import_history(site, [100] * 7 + [130] * 5)
    assert "Changed between v7 and v8: " in site.ctl("history", case).stdout
    for width in (1100, 390):
        chart, = browser.open(report(site, "--history", case), width=width)
        assert "v8" in chart["ticks"]["x"] and len(set(chart["ticks"]["x"])) > 1
        assert re.fullmatch(
            r"It got worse between v7 and v8: time rose by (29|30)\.\d%, "
            r"from \S+ ns over 7 runs to 130 ns over 5 runs\.",
            browser.on_first_screen(".conclusion"))
        # The levels' lines end at these places, and the other level's runs are nearer by height.
        for x, y, name in ((6.4, 100, "v7"), (6.6, 130, "v8"), (6.6, 100, "v8"), (6, 130, "v7"),
                           (-0.4, 100, "v1"), (11.4, 130, "v12")):
            assert browser.point_at(0, x, y)[0] == name


def test_history_of_runs_with_one_name_tells_them_by_their_ids(site, browser):
    case = import_history(site, [130] * 7 + [100] * 5, label="nightly")
    ids = [point["run"][:12] for point in site.json("history", case)["series"][0]["points"]]
    chart, = browser.open(report(site, "--history", case), width=390)
    assert f"run {ids[7]}" in chart["ticks"]["x"]
    assert browser.on_first_screen(".conclusion").startswith(
        f"It got better between run {ids[6]} and run {ids[7]}: time fell by 2")


@pytest.mark.parametrize("times, expected", [
    ([100] * 8, "No change in time was found in 8 runs."),
    ([100] * 2, "No change in time was found in 2 runs, too few to show any but a gross one."),
    ([100] * 9 + [200], "No change in time was found in 10 runs; the latest run stands apart"),
])
def test_history_without_a_change_says_so_first(site, browser, times, expected):
    browser.open(report(site, "--history", import_history(site, times)), width=390)
    assert browser.on_first_screen(".conclusion").startswith(expected)


def test_warnings_of_a_diff_are_on_the_first_screen(site, browser):
    for host in ("one", "two"):
        site.ctl("import", "--label", host, "--host", host, go_file(site, host + ".txt", {"A": 1}))
    site.ctl("report", "one", "two", "-o", "report.html", status=None)
    browser.open(site.folder / "report.html", width=390)
    assert "Warning: the results are from two hosts" in browser.on_first_screen("aside")


def test_history_that_a_limit_cuts_says_so_on_the_first_screen(site, browser):
    case = import_history(site, [100] * 4)
    browser.open(report(site, "--history", case, "--limit", 2), width=390)
    assert "--limit" in browser.on_first_screen("aside")


def diff_conclusion(site, browser, *arguments):
    (site.folder / "report.html").unlink(missing_ok=True)
    site.ctl("report", *arguments, "-o", "report.html", status=None)
    browser.open(site.folder / "report.html", width=390)
    return browser.on_first_screen(".conclusion")


def test_diff_opens_with_its_conclusion(site, browser):
    old = go_file(site, "old", {"A": 100, "B": 100, "C": 100, "Gone": 1})
    new = go_file(site, "new", {"A": 200, "B": 400, "C": 50})
    best = go_file(site, "best", {"A": 25, "B": 50, "C": 50})
    interval = r" \(95% interval [-+][\d.]+% to [-+][\d.]+%\)"
    assert re.fullmatch(
        rf"new is worse than old in 2 of 3 benchmarks, most in B: time rose by \d{{3}}%{interval}; "
        r"1 is better; 1 benchmark could not be compared\.",
        diff_conclusion(site, browser, old, new, "--fail-above", "5%"))
    assert browser.on_first_screen(".gate") == (
        "The gate fails. Worse by more than 5% is shown for B, A.")
    assert re.fullmatch(
        rf"best is better than old in A: time fell by 7\d\.\d%{interval}\.",
        diff_conclusion(site, browser, old, best, "--case", "A", "--fail-above", "5%"))
    assert browser.on_first_screen(".gate").startswith("The gate passes.")
    text = diff_conclusion(site, browser, old, best, new)
    assert text.startswith("new is worse than old") and "of the other sides, 1 is better" in text
    assert diff_conclusion(site, browser, old, new, "--threshold", "900%").startswith(
        "new is worse than old in 2 of 3 benchmarks, with changes under the threshold")
    assert diff_conclusion(site, browser, old, go_file(site, "other", {"Z": 1})).startswith(
        "There is no overall verdict")


def judged(site, verdict, *commands, **fields):
    """A comparison whose last side has that verdict and those fields, and whose others gain."""
    commands = commands or ("a", "b")
    names = [part for name in commands for part in ("--name", name)]
    site.ctl("compare", "-r", 6, *names, *["true"] * len(commands))
    run = site.json("show", "last", status=None)
    comparison = run["comparison"]
    rows = [row for row in comparison["rows"] if row["decides"]]
    for row in rows:
        for field in ("reason", "means"):
            row.pop(field, None)
        row.update(verdict="BETTER", base=5e6, new=4.5e6, ratio=0.9, low=0.89, high=0.91,
                   margin=0.01)
    rows[-1].update(verdict=verdict, **fields)
    comparison.update(verdict=verdict, rows=rows, confidence=0.99, totals=[
        {"side": row["side"], "metric": row["metric"], row["verdict"].lower(): 1} for row in rows])
    return run


@pytest.mark.parametrize("verdict, fields, expected", [
    ("BETTER", {}, "b is better than a: time fell by 10.0% (99% interval -11.0% to -9.0%)."),
    ("WORSE", {"ratio": 1.3, "low": 1.3, "high": 1.3},
     "b is worse than a: time rose by 30.0% (with no spread)."),
    ("WORSE", {"base": 0, "ratio": None, "low": None, "high": None, "p": 1e-5},
     "b is worse than a: time went from 0 ns to 4.50 ms (p < 0.001)."),
    ("WORSE", {"ratio": 1.02, "low": 1.015, "high": 1.025,
               "means": {"base": 5e6, "new": 7e6, "ratio": 1.4, "low": 1.2, "high": 1.6}},
     "b is worse than a: time rose by 2.0% (99% interval +1.5% to +2.5%), while its mean changed "
     "by +40.0%."),
    ("SAME", {"ratio": 1.002, "low": 0.995, "high": 1.008, "means": {"missed_share": 0.25}},
     "b is the same as a: time changed by +0.20% (99% interval -0.50% to +0.80%), within the "
     "margin of 1%, though a slow execution rarer than 1 in 4 may have been missed."),
    ("INCONCLUSIVE", {"low": None, "reason": "too noisy"},
     "It is not clear whether b differs from a: time changed by -10.0% (too few samples for an "
     "interval); too noisy."),
    ("INCOMPARABLE", {"reason": "they end differently"},
     "b cannot be compared with a: they end differently."),
])
def test_comparison_opens_with_its_conclusion(site, browser, verdict, fields, expected):
    browser.open(report_of(site, judged(site, verdict, **fields)), width=390)
    assert browser.on_first_screen(".conclusion") == expected


def test_verdict_of_the_means_is_told_and_drawn_by_the_means(site, browser):
    run = judged(site, "WORSE", means={
        "base": 5e6, "new": 6e6, "ratio": 1.2, "low": 1.1, "high": 1.3, "decide": True,
        "tail": {"share": 0.05, "factor": 6.9}})
    for case, times in zip(run["cases"], ([5e6] * 100, [4.5e6] * 95 + [34.5e6] * 5)):
        case["samples"] = [{"round": at, "values": {"wall-time": time}}
                           for at, time in enumerate(times)]
    ratios, spread = browser.open(report_of(site, run), width=390)
    assert browser.on_first_screen(".conclusion") == (
        "b is worse than a: mean time rose by 20.0% (99% interval +10.0% to +30.0%), as 5% of its "
        "executions cost 6.90 times as much.")
    assert ratios_from_top(ratios) == [1.2] and ratios["notes"] == ["mean +20.0% worse"]
    assert "median -10.0%" in browser.point_at(0, 1.1, 0)
    assert [point["x"] for point in spread["points"]["mean"]] == [5e6, 6e6]
    assert spread["ranges"]["x"][1] > 34.5e6 and spread["notes"][1] == "4.50 ms, mean 6.00 ms"


def test_conclusion_of_builds_names_the_worst_and_the_best(site, browser):
    run = judged(site, "WORSE", "O1", "O2", "O0", ratio=2, low=1.9, high=2.1)
    comparison = run["comparison"]
    comparison["builds"] = [{"name": name, "side": side} for side, name in enumerate(
        ("O1", "O2", "O0"))]
    worst = "O0 is worse than O1: time rose by 100% (99% interval +90.0% to +110%); "
    browser.open(report_of(site, run), width=390)
    assert browser.on_first_screen(".conclusion") == worst + (
        "of the other builds, 1 is better, and the best is O2: time fell by 10.0% (99% interval "
        "-11.0% to -9.0%).")
    comparison["flags"] = {"effect": "WORSE", "minimal": ["-fno-inline"], "confirmed": True}
    browser.open(report_of(site, run), width=390)
    assert browser.on_first_screen(".conclusion") == worst + (
        "the search traced the loss to -fno-inline, which the fresh comparison confirms.")
    comparison.update(verdict="SAME", rows=[], totals=[])
    browser.open(report_of(site, run), width=390)
    assert "same machine code" in browser.on_first_screen(".conclusion")


def test_many_sides_are_capped_and_keep_the_worst(site, browser):
    (site.folder / "all.txt").write_text("".join(
        f"note: v{side}\n" + "".join(f"BenchmarkA 1 {(300 if side == 77 else 100) + at} ns/op\n"
                                     for at in range(5)) + "PASS\n" for side in range(100)))
    charts = browser.open(report(site, "all.txt", "--by", "note"))
    ratios, (spread,) = of_kind(charts, "ratios"), of_kind(charts, "distribution")
    assert len(ratios) == 24 and "Of 99 new sides, only 24" in browser.text()
    assert "v77" in ratios[-1]["text"] and "v77" in browser.on_first_screen(".conclusion")
    assert len(spread["names"]) == 24 and "v77" in spread["names"][-1]
    assert "Not drawn: 76 more sides" in spread["text"]


def test_page_grows_linearly_with_benchmarks_that_have_units_of_their_own(site, browser):
    def page_of(count):
        (site.folder / "go.txt").write_text("".join(
            f"BenchmarkB{at} 1 100 ns/op 7 unit{at}/op\n" for at in range(count)))
        return report(site, "go.txt")

    small, middle, large = (page_of(count).stat().st_size for count in (500, 1000, 2000))
    assert large - middle < 2.2 * (middle - small)
    browser.open(site.folder / "report.html", width=390)
    assert len(set(re.findall(r"unit\d+/op", browser.text()))) == 2000


def test_values_that_are_kept_in_the_metric_have_a_distribution(site, browser):
    site.ctl("import", go_file(site, "go.txt", {"A": 1500}))
    run = site.json("show", "last")
    case = run["cases"][0]
    del case["samples"]
    case["metrics"]["wall-time"].update(
        values=[1000 + at % 1001 for at in range(200_200)], samples=200_200)
    page = report_of(site, run)
    assert page.stat().st_size < 300_000
    spread, = browser.open(page)
    drawn = [point["x"] for point in all_points(spread)]
    assert (len(drawn), min(drawn), max(drawn)) == (400, 1000, 2000)
    assert spread["notes"] == ["1.50 us"] and "Thinned" in spread["text"]
    spread, = of_kind(browser.open(report(site, "run.json", "go.txt")), "distribution")
    assert len(all_points(spread)) == 410


def test_characters_that_reverse_text_are_escaped_everywhere(site, browser):
    odd = "a\u202eb"

    def check(page):
        charts = browser.open(page)
        assert charts and "a\\xe2\\x80\\xaeb" in browser.text()
        shown = [page.read_text(), browser.driver.title, json.dumps(charts, ensure_ascii=False)]
        assert not any("\u202e" in text for text in shown)

    run = with_samples(judged(site, "INCONCLUSIVE", "ODD1", "ODD2", reason="ODD", unit="ODD"), 20)
    run.update(label="ODD", warnings=[{"code": "x", "message": "ODD"}])
    run["cases"][0]["samples"][0]["set_aside"] = "ODD"
    check(report_of(site, json.loads(json.dumps(run).replace("ODD", odd))))
    for at in range(2):
        (site.folder / f"{odd}{at}").write_text(
            f"cpu: {odd}\nkey: {odd}\n" + f"Benchmark_{odd} 1 {at + 1} {odd}/op\n" * 5)
        site.ctl("import", "--label", f"{odd}{at}", "--host", odd, f"{odd}{at}")
    check(report(site))
    check(report(site, f"{odd}0", f"{odd}1"))
    check(report(site, "--history", site.json("show", "last")["cases"][0]["key"]))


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
