"""Google Benchmark programs, and all that is the same for every harness."""
import json
import re

import pytest

from harness import BUILD, deciding, median, needs_translator, unmatched

PROGRAM = BUILD / "test-bin/google-benchmarks"
ODD_NAME = "odd (name) [1]+<a|b>"
SLOWER = {"STEPS_new": "3000"}
FEW = ("-r", 3, "--slice", "1ms", "--no-simulate")


@pytest.fixture(autouse=True)
def builds(site):
    for name in ("old", "new"):
        (site.folder / name).symlink_to(PROGRAM)


def script(site, name, text):
    (site.folder / name).write_text("#!/bin/sh\n" + text + "\n")
    (site.folder / name).chmod(0o755)


def test_a_slower_benchmark_fails_the_gate_and_the_other_passes(either):
    result = either.json("compare", "--fail-above", "50%", "./old", "./new", env=SLOWER, status=3)
    rows = deciding(result)
    assert {name: row["gate"] for name, row in rows.items()} == {
        "chain": "EXCEEDED", ODD_NAME: "PASSED"}
    assert 2 < rows["chain"]["ratio"] < 4.5 and rows["chain"]["base"] < 50_000
    assert result["sides"] == ["./old", "./new"] and not result["unmatched"]
    assert "is shown for chain." in either.ctl("show", "last", status=None).stdout


def test_the_harness_gives_the_figures_and_we_give_the_evidence(site):
    run = site.json("run", *FEW, "--", "./old")
    assert [case["name"] for case in run["cases"]] == ["chain", ODD_NAME]
    chain = run["cases"][0]
    assert chain["harness"] == "GOOGLE_BENCHMARK"
    assert chain["metrics"]["wall-time"]["source"] == "IMPORTED" and median(chain, "steps") == 1000
    assert chain["metrics"]["throughput"]["higher_is_better"]
    for sample in chain["samples"]:
        assert sample["calls"] > 1 and "preemptions" in sample["evidence"]
    exported = site.ctl("export", "last").stdout
    assert site.ctl("import", "--state-dir", site.folder / "other", "-", stdin=written(
        site, exported)).returncode == 0


def written(site, text):
    (site.folder / "text").write_text(text)
    return (site.folder / "text").open()


def test_none_times_the_process(site):
    case, = site.json("run", "-r", 1, "--harness", "none", "--", "./old",
                      "--benchmark_min_time=0.01")["cases"]
    assert "benchmark" not in case and median(case, "wall-time") > 20e6


@pytest.mark.parametrize("options, own, names", [
    ((), "--benchmark_filter=^ch", ["chain"]),
    ((), "--benchmark_filter=-^ch", [ODD_NAME]),
    (("--case", "NAME"), "--benchmark_repetitions=9", [ODD_NAME]),
    (("--shell",), "--benchmark_filter=^ch", ["chain"]),
])
def test_filters_are_honoured(site, options, own, names):
    run = site.json("run", *FEW, *options, "--", "./old", own)
    assert [case["name"] for case in run["cases"]] == names


def test_a_filter_that_matches_nothing_is_no_pass(site):
    typo = "--benchmark_filter=typo"
    result = site.ctl("compare", "--fail-above", "5%", f"./old {typo}", f"./new {typo}", status=1)
    assert "lists no benchmarks" in result.stderr
    assert "no benchmark has 'typo'" in site.ctl("run", "--case", "typo", "--", "./old",
                                                 status=2).stderr
    assert "no harness" in site.ctl("run", "--case", "x", "--", "true", status=2).stderr


def test_benchmarks_that_fail_or_hang_are_listed_and_the_rest_are_judged(site):
    result = site.json("compare", *FEW, "--timeout", "12s", "--fail-above", "900%", "./old",
                       "./new", status=1, env={"ODD_old": "errs", "ODD_new": "errs crashes hangs"})
    failures = unmatched(result)
    assert failures["errs", 0] == failures["errs", 1] == "failed: no such device"
    assert "signal 6" in failures["crashes", 1] and failures["hangs", 1].startswith("hung")
    assert result["gate"] == "UNDECIDED" and set(deciding(result)) == {"chain", ODD_NAME}


@pytest.mark.parametrize("owner, options, status", [
    ("old", (), 4), ("new", (), 4), ("old", ("--allow-new",), 4), ("new", ("--allow-new",), 0)])
def test_a_benchmark_on_one_side_only_blocks_the_gate(site, owner, options, status):
    result = site.ctl("compare", "--case", "chain", "--case", "extra", "--fail-above", "300%",
                      "--slice", "1ms", "--no-simulate", *options, "./old", "./new",
                      env={"ODD_" + owner: "extra"}, status=status)
    assert re.search(r"^extra +it is not in ./(old|new)", result.stdout, re.M)


def test_a_figure_of_the_harness_can_decide(site):
    result = site.json("compare", "--metric", "steps", "--fail-above", "0%", "--slice", "1ms",
                       "--no-simulate", "./old", "./new", env={"STEPS_new": "1001"}, status=3)
    assert deciding(result)["chain"]["ratio"] == pytest.approx(1.001)
    missing = site.json("compare", "--metric", "B/op", "--fail-above", "0%", *FEW, "./old", "./new",
                        status=4)
    assert deciding(missing)["chain"]["verdict"] == "INCOMPARABLE"


@needs_translator
def test_instructions_decide_where_the_version_takes_a_count(site):
    takes_count = site.spawn("./old", "--benchmark_min_time=1x").wait() == 0
    result = site.json("compare", "--metric", "instructions", "--fail-above", "1%", "--case",
                       "chain", "./old", "./new", env={"STEPS_new": "1020"},
                       status=3 if takes_count else 4)
    row = deciding(result)["chain"]
    if takes_count:
        assert row["ratio"] == pytest.approx(1.02, abs=0.003)
    else:
        assert "from version 1.8" in row["reason"]


def test_a_script_is_judged_by_what_it_prints(site):
    for name in ("old", "new"):
        script(site, f"{name}.sh", f"./{name} --benchmark_min_time=0.002 | sed 's/^loading... //'")
    result = site.json("compare", "--fail-above", "50%", "./old.sh", "./new.sh", env=SLOWER,
                       status=3)
    assert deciding(result)["chain"]["gate"] == "EXCEEDED"
    assert site.json("show", "last", status=None)["cases"][0]["harness"] == "PRINTED_RESULTS"
    mixed = site.ctl("compare", "./old.sh", "true", status=1)
    assert "true reports no benchmarks" in mixed.stderr


def test_a_script_that_passes_its_arguments_on_can_be_sliced(site):
    script(site, "wrapper", 'exec ./old "$@"')
    for command in (["--", "./wrapper"], ["--shell", "--", "cd . && ./old"]):
        run = site.json("run", *FEW, "--harness", "google", *command)
        assert [case["harness"] for case in run["cases"]] == ["GOOGLE_BENCHMARK"] * 2


def test_a_command_that_only_copies_results_says_so(site):
    (site.folder / "saved.txt").write_text("BenchmarkA \t 100\t 5 ns/op\n")
    assert "--harness none" in site.ctl("run", "-r", 3, "--", "cat", "saved.txt").stderr
    assert not site.json("compare", "-r", 1, "cat saved.txt", "tac saved.txt").get("of_harness")


def test_results_that_cannot_be_read_give_no_verdict_on_the_process(site):
    script(site, "cut", "./old --benchmark_min_time=0.001 --benchmark_format=json |"
                        " sed 's/^loading... //' | head -n -3")
    assert "cannot be read" in site.ctl("compare", "./cut", "./cut", status=1).stderr


def test_a_program_that_only_links_the_library_is_timed(site):
    (site.folder / "unrelated").symlink_to(PROGRAM)
    case, = site.json("run", "-r", 1, "--", "./unrelated")["cases"]
    assert "benchmark" not in case and median(case, "wall-time") > 0


def test_a_suite_mixes_harnesses_and_commands(site):
    (site.folder / "suite.toml").write_text("""
        [[benchmark]]
        name = "micro"
        command = "./{side}"
        [[benchmark]]
        name = "whole"
        command = "./{side} --benchmark_min_time=0.001"
        harness = "none"
        """)
    options = ("--suite", "suite.toml", "--set", "side=old,new", *FEW)
    result = site.json("compare", *options, env={"ODD_new": "crashes", "ODD_old": "crashes"},
                       status=1)
    assert set(deciding(result)) == {"micro/chain", "micro/" + ODD_NAME}
    assert set(unmatched(result)) == {("micro/crashes", 0), ("micro/crashes", 1), ("whole", None)}
    chosen = site.json("compare", *options, "--case", "micro/chain", "--case", "whole")
    assert set(deciding(chosen)) == {"micro/chain", "whole"}
    site.ctl("report", "-o", "page.html")
    assert "micro/chain" in (site.folder / "page.html").read_text()


BUILD_SCRIPT = """case "$*" in *-slow*) steps=3000 ;; *) steps=1000 ;; esac
printf '#!/bin/sh\\nSTEPS_old=%s exec %s/old "$@"\\n' $steps "$PWD" > "$1"; chmod +x "$1"
"""


def test_matrix_ranks_builds_by_their_benchmarks(site):
    script(site, "build", BUILD_SCRIPT)
    result = site.json("matrix", "--harness", "google", "--set", "kind=-slow,-fast", "-r", 20,
                       "--slice", "1ms", "--no-simulate", "--build", "./build {out} {kind}",
                       "{out}")
    assert [build["name"] for build in result["builds"]] == ["kind=-fast", "kind=-slow"]
    assert deciding(result)["chain"]["ratio"] < 0.6
    assert result["effects"][0]["change"]["ratio"] == pytest.approx(3 ** -0.5, rel=0.3)
    assert "geometric means of their benchmarks" in site.ctl("show", "last").stdout
    assert json.loads(site.ctl("export", "last").stdout)


def test_flags_follows_the_benchmark_that_changes(site):
    script(site, "build", BUILD_SCRIPT)
    result = site.json("flags", "--harness", "google", "--try", "-a -slow -b", "--margin", "30%",
                       "--slice", "1ms", "--no-simulate", "--budget", "1s",
                       "--build", "./build {out} {flags}", "{out}")
    assert result["flags"]["minimal"] == ["-slow"] and list(deciding(result)) == ["chain"]
