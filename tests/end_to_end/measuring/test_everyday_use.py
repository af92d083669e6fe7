"""Parameters on a plain command, long commands, and tables that answer first."""
import pytest

from harness import WORKLOAD, median

LOGGED = ("sh", "-c", "echo >>executions")


def executions(site):
    return len((site.folder / "executions").read_text())


def first_words(table):
    return [line.split("  ")[0] for line in table.splitlines()]


def test_a_command_is_measured_once_for_each_value_of_a_range(site):
    run = site.json("run", "--set", "n=3..1,500", "-r", 3, "--", WORKLOAD, "touch", "{n}0")
    assert [case["name"].split()[-1] for case in run["cases"]] == ["30", "20", "10", "5000"]
    faults = [median(case, "page-faults") for case in run["cases"]]
    assert faults[3] - faults[2] == pytest.approx(4990, rel=0.1)


def test_a_value_stays_one_argument_also_for_a_shell(site):
    site.ctl("run", "--shell", "--set", "word=a b,$HOME;", "-r", 1, "--", "echo {word} >>words")
    assert (site.folder / "words").read_text() == "a b\n$HOME;\n"


def test_the_values_are_the_sides_of_a_comparison(site):
    comparison = site.json("compare", "--set", "n=100,5000", "--metric", "page-faults", "-r", 20,
                           f"{WORKLOAD} touch {{n}}")
    assert comparison["verdict"] == "WORSE"


@pytest.mark.parametrize("arguments, words", [
    (("run", "--set", "n=1..5000", "--", "echo", "{n}"), "more than 64 values"),
    (("run", "--set", "n=1,2", "--env", "N={n}", "--", "echo", "{n}"), "env NAME={n}"),
    (("matrix", "--set", "n=1,2", "--env", "N={n}", "--build", "true {n} {out}", "{out}"),
     "env NAME={n}"),
    (("run", "--set", "n=1,2", "--output", "o{n}", "--", "echo", "{n}"), "no placeholder"),
    (("run", "--set", "n=1,2", "--", "echo", "{m}"), "{m}"),
    (("run", "--set", "n=1,2", "--", "true"), "{n}"),
    (("compare", "--set", "n=1,2", "echo {n}", "true"), "give one command")])
def test_a_wrong_setting_is_named(site, arguments, words):
    assert words in site.ctl(*arguments, status=2).stderr


def test_one_repeat_is_one_execution(site):
    site.ctl("run", "-r", 1, "--", *LOGGED)
    assert executions(site) == 1


def test_a_warm_up_that_was_asked_for_is_executed(site):
    site.ctl("run", "-r", 1, "--warmup", 2, "--", *LOGGED)
    assert executions(site) == 3


def test_a_long_command_has_no_warm_up_and_says_so(site):
    run = site.json("run", "--", "sh", "-c", "echo >>executions; exec sleep 2")
    assert executions(site) == len(run["cases"][0]["samples"]) == 3
    assert "long-command" in [warning["code"] for warning in run["warnings"]]


def test_a_long_first_execution_is_a_warm_up_if_the_next_is_quick(site):
    run = site.json("run", "-r", 5, "--", "sh", "-c", "[ -e warm ] || { sleep 2; : >warm; }")
    assert max(each["values"]["wall-time"] for each in run["cases"][0]["samples"]) < 2e9
    assert "long-command" not in [warning["code"] for warning in run.get("warnings", [])]


def test_a_command_is_the_same_case_with_and_without_set(site):
    (site.folder / "words").write_text("a\n")
    plain = site.json("run", "-r", 3, "--input", "words", "--", "head", "-n", "1")
    swept = site.json("run", "-r", 3, "--input", "words", "--set", "n=1,2", "--",
                      "head", "-n", "{n}")
    assert swept["cases"][0]["key"] == plain["cases"][0]["key"]
    assert "differ" not in site.ctl("diff", plain["id"], swept["id"]).stderr


def test_long_commands_that_differ_in_the_middle_are_told_apart(site):
    table = site.ctl("run", "-r", 1, "--set", "n=1,2", "--", "true", "a" * 60, "{n}",
                     "b" * 60).stdout
    assert "[n=1]" in table and "[n=2]" in table


def test_the_gate_names_the_value_that_fails_it_and_chosen_events_are_shown(site):
    table = site.ctl("compare", "-r", 20, "--metric", "page-faults", "--fail-above", "50%",
                     "-e", "page-faults,major-faults", "--set", "n=100,101,5000",
                     f"{WORKLOAD} touch {{n}}", status=3).stdout
    gate = table[table.index("Worse by"):]
    assert "[n=5000]" in gate and "[n=101]" not in gate
    assert "Also measured: major-faults" in table


def test_a_table_leaves_out_what_tells_nothing_unless_it_was_asked_for(site):
    brief = site.ctl("run", "-r", 5, "--", "ls", "/").stdout
    assert {"time", "page faults"} <= set(first_words(brief))
    assert "n/a" not in brief and "user time" not in first_words(brief)
    assert "user time" in first_words(site.ctl("show", "--verbose", "last").stdout)
    assert "cycles" in first_words(site.ctl("run", "-r", 5, "-e", "cycles", "--", "true").stdout)


def test_a_comparison_says_which_side_is_slower_and_what_to_do_next(site):
    table = site.ctl("compare", "-r", 20, "--name", "quick", "--name", "nap", "true",
                     "sleep 0.03").stdout
    assert "nap is slower" in table and "counterctl explain" in table
    assert "incomparable" not in table and "n/a" not in table
