"""diff, history, import and export."""
import csv
import io
import json
import os
import random

import pytest

from harness import NOBODY, QUICK, WORKLOAD, finish, needs_root


def go_file(site, name, times, when=None, head="pkg: example\n"):
    """Each time is that of ten steady samples of a second."""
    lines = [f"Benchmark{case} {round(1e9 / max(time, 1))} {time * (1 + step / 2000):.3f} ns/op\n"
             for case, time in times.items() for step in range(-5, 6) if step]
    path = site.folder / name
    path.write_text(head + "".join(lines) + "PASS\n")
    if when is not None:
        os.utime(path, (when, when))
    return name


def table_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_files_are_compared_without_a_store(site):
    old = go_file(site, "old.txt", {"Same": 100, "Gain": 100, "Lost": 5, "Empty": 2})
    new = go_file(site, "new.txt", {"Same-8": 101, "Gain-8": 80, "Added-8": 5, "Empty-8": 0})
    result = site.json("diff", old, new)
    assert [(row["base_case"], row["verdict"]) for row in result["rows"]] == [
        ("Same", "INCONCLUSIVE"), ("Gain", "BETTER"), ("Empty", "INCOMPARABLE")]
    assert result["geomean"] == pytest.approx((1.01 * 0.8) ** 0.5, rel=1e-4)
    assert [each["name"] for each in result["unmatched"]] == ["Lost", "Added-8"]

    table = site.ctl("diff", old, new, "--threshold", "5%").stdout
    for part in ("faster", "optimised away", "geometric mean of 2", "1 better, 0 worse",
                 "Lost", "1 under"):
        assert part in table
    assert "Same" not in table and max(map(len, table.splitlines())) <= 100
    assert len(table_of(site.ctl("diff", old, new, "--format", "csv").stdout)) == 5
    site.ctl("diff", new, old, "--case", "gain", "--fail-above", "5%", status=3)
    site.ctl("diff", old, new, "--case", "gain", "--fail-above", "5%", status=0)
    site.ctl("diff", old, new, "--case", "same", "--fail-above", "5%", status=4)
    assert not site.state.exists()


def test_each_of_several_sides_is_judged_against_the_first(site):
    names = [go_file(site, f"{time}.txt", {"X": time}) for time in (100, 200, 50)]
    rows = site.json("diff", *names)["rows"]
    assert [(row["side"], row["verdict"]) for row in rows] == [(1, "WORSE"), (2, "BETTER")]


def test_two_configurations_in_one_file_are_never_pooled(site):
    parts = [(site.folder / go_file(site, "part", {"X": time}, head=f"note: {note}\n")).read_text()
             for note, time in (("before", 100), ("after", 50))]
    (site.folder / "both").write_text("".join(parts))
    assert "--by note" in site.ctl("diff", "both", "part", status=2).stderr
    assert site.json("diff", "both", "--by", "note")["verdict"] == "BETTER"


def test_another_tools_times_are_not_compared_with_ours(site):
    finish(site.spawn("hyperfine", "-N", "-r", 5, "-n", "x", "--export-json", "h.json", "true"))
    site.ctl("run", "-r", 5, "--name", "x", "--", "true")
    row = site.json("diff", "h.json", "last")["rows"][0]
    assert row["verdict"] == "INCOMPARABLE" and "hyperfine" in row["reason"]
    assert row["base"] > 0 and row["new"] > 0


def test_a_label_has_each_cases_newest_result_and_beats_a_short_id(either):
    first = either.json("import", go_file(either, "1.txt", {"X": 100, "Y": 100}, 1000),
                        "--label", "old")
    label = first["added"][0]["id"][0]
    either.ctl("import", go_file(either, "2.txt", {"X": 300, "Y": 200}, 2000), "--label", label)
    either.ctl("import", go_file(either, "3.txt", {"X": 400}, 3000), "--label", label)
    (either.folder / "old").mkdir()
    assert [round(row["ratio"]) for row in either.json("diff", "old", label)["rows"]] == [4, 2]
    assert "no file" in either.ctl("diff", "old", "nothing", status=2).stderr


def import_series(site, times, host="one", start=0):
    files = [go_file(site, f"{host}{index}", {"X": time, "Flat": 7}, start + 1000 * index)
             for index, time in enumerate(times)]
    site.ctl("import", *files, "--host", host)


def test_history_finds_a_step_on_each_host_and_teaches_diff_its_drift(site):
    seeded = random.Random(1)
    import_series(site, [level * seeded.gauss(1, 0.005) for level in [1000] * 20 + [1030] * 12])
    import_series(site, [2000 + index for index in range(7)], "two")
    one, two = site.json("history", "X")["series"]
    assert (one["host"], len(one["points"]), two["changes"]) == ("one", 32, [])
    (change,) = one["changes"]
    assert (change["index"], change["verdict"]) == (20, "WORSE")
    assert change["ratio"] == pytest.approx(1.03, abs=0.005)
    text = site.ctl("history", "x").stdout
    assert "│" in text and "█" in text and "slower" in text
    assert max(map(len, text.splitlines())) <= 100
    assert len(site.json("history", "X", "--merge-hosts")["series"]) == 1
    assert len(table_of(site.ctl("history", "X", "--limit", 5, "--format", "csv").stdout)) == 5
    assert "they have wall-time" in site.ctl("history", "X", "--metric", "ipc", status=2).stderr
    assert "several cases" in site.ctl("history", "", status=2).stderr

    for label, time in (("old", 1030), ("new", 1090)):
        site.ctl("import", go_file(site, "f", {"X": time}), "--label", label, "--host", "one")
    row = site.json("diff", "old", "new")["rows"][0]
    assert (row["verdict"], row["drift_runs"]) == ("WORSE", 32)


def import_in_order(site, texts):
    for index, text in enumerate(texts):
        (site.folder / "f").write_text(text)
        os.utime(site.folder / "f", (1000 * index, 1000 * index))
        site.ctl("import", "f", "--label", f"v{index}")


@pytest.mark.parametrize("compilers, series", [
    ("abababab", [{"cc": "a"}, {"cc": "b"}]), ("aaaabbbb", [{}]), ("abcdefga", [{}])])
def test_only_configurations_that_take_turns_have_series_of_their_own(site, compilers, series):
    import_in_order(site, [f"cc: {cc}\nBenchmarkX 1 {ord(cc)} ns/op\n" for cc in compilers])
    assert [each["parameters"] for each in site.json("history", "X")["series"]] == series
    assert ("with cc=b" in site.ctl("history", "X").stdout) == (len(series) == 2)


def test_a_history_says_what_it_leaves_out(site):
    good = "pkg: p\nBenchmarkOk-2 1 5 ns/op\nBenchmarkX-2 1 5 ns/op\n"
    failed = "pkg: p\nBenchmarkOk-2 1 5 ns/op\n--- FAIL: BenchmarkX\n"
    import_in_order(site, [good, failed, good, failed])
    history = site.json("history", "X")
    assert [point["label"] for point in history["series"][0]["points"]] == ["v0", "v2"]
    assert history["left_out"][1:] == [site.json("show", "last")["id"]]
    shown = site.ctl("history", "X")
    assert "2 runs, including the latest" in shown.stdout and shown.stderr == ""
    site.ctl("import", go_file(site, "serial", {"X": 5, "X2": 5}, head="pkg: p\n"))
    assert site.ctl("history", "X").stderr.endswith("separate histories: p.X-2\n")
    assert site.ctl("history", "X-2").stderr.endswith("separate histories: p.X\n")


def test_the_direction_of_an_own_counter_can_be_given(site):
    for name, rate in (("old", 100), ("new", 200)):
        (site.folder / name).write_text(f"BenchmarkX 1 5 ns/op {rate} hits\n" * 5)
    assumed = site.json("diff", "old", "new", "--metric", "hits")
    assert (assumed["verdict"], assumed["warnings"][0]["code"]) == ("WORSE", "direction-assumed")
    given = site.json("diff", "old", "new", "--metric", "hits", "--higher", "hits")
    assert (given["verdict"], given["warnings"]) == ("BETTER", [])
    import_in_order(site, [f"BenchmarkX 1 5 ns/op {rate} hits\n" for rate in [1] * 5 + [2] * 5])
    series, = site.json("history", "X", "--metric", "hits", "--higher", "hits")["series"]
    assert series["changes"][0]["verdict"] == "BETTER"


def test_hyperfines_results_of_one_name_are_matched_by_their_parameters(site):
    def document(*sizes, scale=1):
        return json.dumps({"results": [
            {"command": "x", "mean": n, "parameters": {"n": str(n)}, "times": [n * scale] * 4}
            for n in sizes]})

    (site.folder / "old").write_text(document(1, 2))
    (site.folder / "new").write_text(document(1, 2, scale=9) + document(2, 1))
    result = site.json("diff", "old", "new")
    assert {row["name"]: row["ratio"] for row in result["rows"]} == {"x [n=1]": 1, "x [n=2]": 1}
    assert "2 older results" in result["warnings"][0]["message"]


def test_a_deleted_run_leaves_the_history(site):
    import_series(site, [100, 200])
    site.ctl("delete", "last")
    assert [point["median"] for point in site.json("history", "X")["series"][0]["points"]] == [100]
    site.ctl("delete", "last")
    assert "no finished run" in site.ctl("history", "X", status=2).stderr


def test_importing_twice_adds_nothing_and_a_bad_file_stops_all(either):
    good = go_file(either, "good", {"X": 100})
    (either.folder / "bad").write_text("BenchmarkX 1 1 ns/op\nBenchmarkX 1 1x2 ns/op\n")
    assert "bad:2:" in either.ctl("import", good, "bad", status=2).stderr
    assert either.states() == {}
    assert "no commit HEAD" in either.ctl("import", good, "--commit", "HEAD", status=2).stderr
    assert len(either.json("import", good)["added"]) == 1
    assert either.json("import", go_file(either, "copy", {"X": 100}, 5))["added"] == []
    assert len(either.states()) == 1 and "100 ns" in either.ctl("show", "last").stdout


def test_an_export_imports_without_loss(site, make_site):
    site.ctl(*QUICK, "--label", "sum")
    site.ctl("compare", "-r", 3, f"{WORKLOAD} regions 1", b"true \xff")
    site.ctl("run", "--", "false", status=1)
    site.ctl("import", go_file(site, "large", {f"X{n}": 1 + n for n in range(4000)}))
    site.ctl("export", "-o", "all.json")
    other = make_site()
    other.start_daemon()
    assert len(other.json("import", site.folder / "all.json")["added"]) == 4
    exported = json.loads((site.folder / "all.json").read_text())
    assert json.loads(other.ctl("export").stdout) == exported
    assert site.json("import", "all.json")["added"] == []
    assert other.json("history", "scalar") == site.json("history", "scalar")
    assert "stay as they are" in other.ctl("import", site.folder / "all.json", "--label", "x",
                                           status=2).stderr


def test_csv_and_gos_format_hold_the_figures(site):
    time = site.json(*QUICK, "--label", "a")["cases"][0]["metrics"]["wall-time"]["median"]
    rows = table_of(site.ctl("export", "a", "--format", "csv").stdout)
    assert (rows[0]["metric"], float(rows[0]["median"])) == ("wall-time", time)
    site.ctl("export", "last", "--format", "go", "-o", "a.txt")
    assert site.json("diff", "a.txt", "a.txt")["rows"][0]["base"] == pytest.approx(time)


def test_names_stay_text(site):
    name = "=cmd|\x1b[2J<b>@x"
    result = {"command": name, "mean": 1, "median": 1, "times": [1, 1.1, 1.2, 1.3]}
    (site.folder / "h.json").write_text(json.dumps({"results": [result]}))
    site.ctl("import", "h.json", "--label", "=1+1")
    for command in ("diff h.json h.json", "history cmd", "show last"):
        assert "\x1b" not in site.ctl(*command.split()).stdout
        assert "\\<b\\>" in site.ctl(*command.split(), "--format", "markdown").stdout
    for command in ("diff h.json h.json", "history cmd", "export"):
        rows = table_of(site.ctl(*command.split(), "--format", "csv").stdout)
        cells = [cell for row in rows for cell in row.values()]
        assert any(cell.startswith("'=cmd") for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)


@needs_root
def test_users_of_one_daemon_have_their_own_histories_and_imports(unprivileged):
    site = unprivileged
    site.uid = None
    site.start_daemon("--socket-mode", "666")
    site.ctl("import", go_file(site, "same", {"X": 100}), "--label", "a")
    site.ctl("import", go_file(site, "secret", {"Secret": 100}), "--label", "b")
    site.uid = NOBODY
    site.ctl("history", "Secret", status=2)
    site.ctl("diff", "b", "b", status=2)
    assert len(site.json("import", "same", "--label", "a")["added"]) == 1
    assert site.json("import", "same", "--label", "a")["added"] == []
    assert len(site.json("history", "X")["series"][0]["points"]) == 1


def test_a_label_of_several_sums_is_drawn_as_one(site):
    for size in ("4K", "8K"):
        site.ctl("run", "sum", "--variant", "scalar", "--size", size, "-r", 3, "--label", "a")
    assert "Throughput against size" in site.ctl("report", "a", "-o", "-").stdout
    site.ctl("run", "-r", 1, "--label", "a", "--", "true")
    assert "different CPUs or kinds" in site.ctl("report", "a", status=2).stderr


def test_last_is_what_was_stored_last_whatever_its_date(site):
    site.ctl("import", go_file(site, "future", {"X": 1}, 4_000_000_000))
    run = site.json(*QUICK)
    assert site.json("show", "last")["id"] == run["id"]
    added, = site.json("import", go_file(site, "past", {"X": 2}, 1000))["added"]
    assert site.json("delete", "last")["id"] == added["id"]
    assert "made from" in site.ctl("report", "past", "-o", "./past", status=2).stderr
