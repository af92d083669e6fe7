"""Comparisons of real processes. The differences are far beyond any noise."""
import csv
import io
import re

import pytest

from harness import WORKLOAD, kept

LIGHT, HEAVY = f"{WORKLOAD} touch 1", f"{WORKLOAD} touch 8000"


def test_a_comparison_has_a_verdict_and_is_stored_like_a_run(either):
    comparison = either.json("compare", LIGHT, HEAVY, "--name", "old", "--name", "new")
    time = comparison["rows"][0]
    assert comparison["verdict"] == time["verdict"] == "WORSE" and time["metric"] == "wall-time"
    assert (time["base_case"], time["new_case"]) == ("old", "new")
    assert 1 < time["low"] <= time["ratio"] == comparison["geomean"] <= time["high"]
    assert comparison["cores"] == 1 and time["p"] <= 0.002 and time["causes"]

    run = either.json("show", comparison["id"])
    old, new = run["cases"]
    assert run["comparison"] == comparison and old["cpus"] == new["cpus"]
    assert [sample["round"] for sample in kept(old)] == [sample["round"] for sample in kept(new)]
    assert either.json("list")["runs"][0]["verdict"] == "WORSE"

    table = either.ctl("show", "last").stdout
    assert re.search(r"^time .* to .* slower$", table, re.M) and "What moved" in table
    assert max(map(len, table.splitlines())) <= 100
    assert "| slower |" in either.ctl("show", "last", "--format", "markdown").stdout
    rows = list(csv.DictReader(io.StringIO(either.ctl("show", "last", "--format", "csv").stdout)))
    assert float(rows[0]["ratio"]) == time["ratio"]


def test_the_gate_picks_the_exit_status(site):
    site.ctl("compare", LIGHT, HEAVY, "--fail-above", "2%", status=3)
    site.ctl("wait", "last", status=3)
    site.ctl("compare", HEAVY, LIGHT, "--fail-above", "2%", status=0)
    assert "too few" in site.ctl("compare", LIGHT, HEAVY, "--fail-above", "2%", "-r", 5,
                                 status=4).stdout
    missing = site.json("compare", LIGHT, HEAVY, "--fail-above", "2%", "--metric",
                        "cpu-migrations:u", status=4)
    assert missing["verdict"] == "INCOMPARABLE"
    assert site.json("compare", LIGHT, "false", "--fail-above", "2%", status=1)["state"] == "FAILED"


def test_a_program_that_is_slow_once_in_five_fails_the_gate(site):
    counted = 'read n <{0}; echo $((n + 1)) >{0}; [ $((n % 5)) != {1} ] || sleep .05'
    for file in "ab":
        (site.folder / file).write_text("0\n")
    row = site.json("compare", "--shell", "--fail-above", "5%", "--budget", "1m",
                    counted.format("a", 5), counted.format("b", 0), status=3)["rows"][0]
    assert row["means"]["tail"]["share"] == pytest.approx(0.2, abs=0.1)


def test_any_metric_can_decide_among_several_commands(site):
    comparison = site.json("compare", HEAVY, HEAVY, LIGHT, "--metric", "minor-faults")
    deciding = [row for row in comparison["rows"] if row["decides"]]
    assert [row["verdict"] for row in deciding] == ["SAME", "BETTER"]
    assert comparison["verdict"] == "BETTER" and deciding[0]["name"].endswith(" (2)")


def test_the_order_is_balanced_and_not_fixed(site):
    site.ctl("compare", "--shell", "printf a >>order", "[ a ] && printf b >>order", "-r", 64,
             "--warmup", 0)
    pairs = re.findall("..", (site.folder / "order").read_text())[:64]
    assert (pairs.count("ab"), pairs.count("ba")) == (32, 32)
    assert pairs[:32] != pairs[32:]


def test_regions_of_one_name_are_compared(site):
    comparison = site.json("compare", f"{WORKLOAD} regions 100", f"{WORKLOAD} regions 200",
                           "-r", 20, "--name", "a", "--name", "b")
    row, = (row for row in comparison["rows"]
            if (row["new_case"], row["metric"]) == ("b/outer/inner", "page-faults"))
    assert (row["base_case"], row["verdict"], row["decides"]) == ("a/outer/inner", "WORSE", False)


def test_regions_of_one_side_alone_are_named(site):
    def warnings(*commands):
        comparison = site.json("compare", *commands, "-r", 2)
        return {each["code"]: each["message"] for each in comparison["warnings"]}

    marked = f"{WORKLOAD} regions 1"
    assert "outer/inner" in warnings(marked, LIGHT)["regions-differ"]
    assert "regions-differ" not in warnings(marked, marked)


def test_a_full_list_of_events_is_counted_and_one_more_is_refused(site):
    events = ",".join(["task-clock", *(f"software/config=2,name=f{n}/" for n in range(255))])
    arguments = ("compare", LIGHT, HEAVY, "-r", 1, "-e", events)
    assert "f254" in {row["metric"] for row in site.json(*arguments)["rows"]}
    refusal = site.ctl(*arguments, "--metric", "minor-faults", status=2).stderr
    assert "needs minor-faults too" in refusal and len(site.json("list")["runs"]) == 1


def test_markdown_carries_the_warnings(site):
    page = site.ctl("compare", "true", "false", "--ignore-failure", "-r", 2, "--format", "markdown",
                    "--prepare", "true", "--prepare", "").stdout
    assert "Warning: false failed in" in page


def test_a_comparison_can_be_detached(served):
    run = served.ctl("compare", "--detach", LIGHT, HEAVY, "--fail-above", "2%").stdout.strip()
    assert served.json("wait", run, status=3)["comparison"]["id"] == run
