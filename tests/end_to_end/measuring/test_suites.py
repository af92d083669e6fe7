"""Suites, and the commit that every command run records."""
import signal

import pytest

from harness import WORKLOAD, finish, median, until

SUITE = f"""
[set]
pages = 100

[defaults]
repeat = 6
events = "page-faults"

[[benchmark]]
name = "touch"
command = "{WORKLOAD} touch {{pages}}"

[[benchmark]]
name = "idle"
command = ["{WORKLOAD}", "spin", "1"]
events = ["minor-faults", "page-faults"]
repeat = 5
"""


def suite(site, text, name="suite.toml"):
    path = site.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def git(folder, *arguments):
    return ("git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid",
            *arguments)


def commit(site, folder):
    finish(site.spawn(*git(folder, "init", "-q")))
    finish(site.spawn(*git(folder, "add", ".")))
    finish(site.spawn(*git(folder, "commit", "-qm", "A change", "--allow-empty")))
    return finish(site.spawn(*git(folder, "rev-parse", "HEAD"))).stdout.strip()


def test_a_suite_is_one_run_whose_labels_can_be_diffed(either):
    path = suite(either, SUITE)
    run = either.json("run", "--suite", path, "--label", "a")
    touch, idle = run["cases"]
    assert (touch["key"], touch["metrics"]["wall-time"]["samples"]) == ("touch", 6)
    assert idle["metrics"]["minor-faults"]["samples"] == 5
    assert "minor-faults" not in touch["metrics"]
    table = either.ctl("run", "--suite", path, "--label", "b", "--set", "pages=2100").stdout
    assert "touch" in table and max(map(len, table.splitlines())) <= 100

    diff = either.json("diff", "a", "b", "--metric", "page-faults", "--fail-above", "5%", status=3)
    assert (diff["rows"][0]["name"], diff["rows"][0]["verdict"]) == ("touch", "WORSE")
    assert diff["rows"][0]["base"] == median(touch, "page-faults")
    by_ids = either.json("diff", run["id"][:8], "last")
    assert by_ids["rows"] == either.json("diff", "a", "b")["rows"]


def test_two_builds_are_compared_interleaved(site):
    path = suite(site, SUITE)
    result = site.json("compare", "--suite", path, "--set", "pages=100,4000", "-r", 22,
                       "--metric", "page-faults", "--margin", "5%", "--fail-above", "5%", status=3)
    touch, idle = deciding = [row for row in result["rows"] if row["decides"]]
    assert [(row["name"], row["verdict"], row["pairs"]) for row in deciding] == [
        ("touch", "WORSE", 22), ("idle", "SAME", 22)]
    assert result["sides"] == ["pages=100", "pages=4000"]
    assert touch["new"] - touch["base"] == pytest.approx(3900, rel=0.02)
    assert result["geomean"] == pytest.approx((touch["ratio"] * idle["ratio"]) ** 0.5)
    assert "geometric mean" in site.ctl("show", "last").stdout


def test_several_values_multiply_only_the_benchmarks_that_use_them(site):
    run = site.json("run", "--suite", suite(site, SUITE), "--set", "pages=1,2", "-r", 1)
    assert [case["key"] for case in run["cases"]] == ["touch [pages=1]", "touch [pages=2]", "idle"]
    run = site.json("run", "--suite", "suite.toml", "--case", "IDL", "-r", 1)
    assert [case["key"] for case in run["cases"]] == ["idle"]


def test_folder_setup_prepare_input_and_environment(site):
    path = suite(site, """
        [[benchmark]]
        name = "all"
        folder = "{tree}"
        shell = true
        setup = "echo setup >>log; echo {tree} >in"
        prepare = "echo prepare >>log"
        input = "in"
        env = { WORD = "<{tree}>" }
        command = 'echo "$(cat) $WORD" >>log'
        warmup = 0
        repeat = 1""", "deep/suite.toml")
    tree = "a b;'$x"
    (path.parent / tree).mkdir()
    site.ctl("run", "--suite", "deep/suite.toml", "--set", f"tree={tree}")
    first, *rest = (path.parent / tree / "log").read_text().splitlines()
    assert first == "setup" and rest == ["prepare", f"{tree} <{tree}>"] * (len(rest) // 2) != []


def test_the_rest_go_on_after_a_failure_and_the_label_shows_it(site):
    path = suite(site, """
        [defaults]
        repeat = 4
        [[benchmark]]
        name = "fragile"
        command = "{program}"
        [[benchmark]]
        name = "slow"
        command = "sleep {seconds}"
        timeout = "2s"
        [[benchmark]]
        name = "fine"
        command = "true"
        """)
    for label in ("old", "new"):
        site.ctl("run", "--suite", path, "--set", "program=true", "--set", "seconds=0",
                 "--label", label)
    run = site.json("run", "--suite", path, "--set", "program=false", "--set", "seconds=600",
                    "--label", "new", status=1)
    fragile, slow, fine = run["cases"]
    assert "exited with status 1" in fragile["failure"] and "timed out" in slow["failure"]
    assert run["state"] == "FAILED" and median(fine, "wall-time") > 0
    diff = site.json("diff", "old", "new", "--fail-above", "900%", status=4)
    assert [each["name"] for each in diff["unmatched"] if "failure" in each] == ["fragile", "slow"]
    table = site.ctl("diff", "old", "new", "--fail-above", "900%", status=4).stdout
    assert "for fragile, slow." in table and "Overall: SAME" not in table


def test_an_interrupted_suite_keeps_what_had_ended(site):
    path = suite(site, SUITE + '[[benchmark]]\nname = "long"\ncommand = "sleep 600"\n')
    process = site.start("run", "--suite", path)
    until(lambda: site.descendants("sleep"))
    process.send_signal(signal.SIGINT)
    finish(process, -signal.SIGINT)
    run = site.json("show", "last")
    assert run["state"] == "CANCELLED" and median(run["cases"][0], "page-faults") > 100


def test_a_suite_can_be_detached(served):
    run = served.ctl("run", "--suite", suite(served, SUITE), "--detach").stdout.strip()
    assert median(served.json("wait", run)["cases"][0], "page-faults") > 100


ONE = '[[benchmark]]\nname = "a"\ncommand = "true"\n'


@pytest.mark.parametrize("text, options, message", [
    (ONE + 'comand = "x"', "run", "suite.toml:4: unknown key 'comand'"),
    ("\n[default]\n" + ONE, "run", "suite.toml:2: unknown key 'default'"),
    (ONE + 'repeat = "3"', "run", "suite.toml:4: repeat: it must be a whole number"),
    (ONE + 'budget = 3', "run", "suite.toml:4: budget:"),
    (ONE + 'events = "cyles"', "run", "suite.toml:4: events:"),
    (ONE + 'setup = "a | b"', "run", "suite.toml:4: setup: '|'"),
    (ONE + ONE, "run", "suite.toml:4: two benchmarks are named a"),
    (ONE + 'name = "b', "run", "suite.toml:4: this is not TOML"),
    ("", "run", "a suite needs benchmarks"),
    (ONE + 'folder = "{x}"', "run", "suite.toml:1: benchmark a: {x} has no value"),
    (ONE, "run --set x=1", "--set x has no effect"),
    (ONE, "run --name x", "--name does not apply"),
    (ONE, "compare", "name the sides"),
    (ONE + 'setup = "make CC={cc}"', "compare --set cc=a,b", "differ only in their set-up"),
    (ONE + 'setup = "make"\nenv.CC = "{cc}"', "compare --set cc=a,b", "or its variables"),
    pytest.param("#" * (1 << 20), "run", "past the limit of 512K", id="large"),
])
def test_a_mistake_is_named_and_nothing_runs(site, text, options, message):
    suite(site, text)
    assert message in site.ctl(*options.split(), "--suite", "suite.toml", status=2).stderr
    assert not site.state.exists()


def test_a_file_from_windows_is_the_same_suite(site):
    path = suite(site, "\ufeff" + SUITE.replace("\n", "\r\n"))
    assert [case["key"] for case in site.json("run", "--suite", path)["cases"]] == ["touch", "idle"]


def test_runs_record_the_commit_and_whether_the_tree_was_dirty(site):
    assert "revision" not in site.json("run", "-r", 1, "--", "true")
    path = suite(site, ONE + 'repeat = 1\nfolder = "../other"', "tree/suite.toml")
    suite(site, "", "other/file")
    own, other = commit(site, path.parent), commit(site, site.folder / "other")
    (path.parent / "untracked").touch()
    revision = site.json("run", "-r", 1, "--", "true", cwd=path.parent)["revision"]
    assert (revision["commit"], revision["dirty"]) == (own, False)

    path.write_text(path.read_text() + "\n")
    run = site.json("run", "--suite", path)
    assert (run["revision"]["commit"], run["revision"]["dirty"]) == (own, True)
    assert run["cases"][0]["revision"]["commit"] == other
    assert other[:10] in site.ctl("history", "a").stdout


def test_a_repository_that_lies_elsewhere_is_found_by_git_dir(site):
    path = suite(site, ONE + 'repeat = 1\nfolder = "../../other"', "tree/suite.toml")
    below = site.folder / "tree/below"
    below.mkdir()
    path = path.rename(below / path.name)
    suite(site, "", "other/file")
    own, other = commit(site, below.parent), commit(site, site.folder / "other")
    (below.parent / ".git").rename(site.folder / "kept.git")
    there = {"cwd": below.parent, "env": {"GIT_DIR": "../kept.git"}}
    for words in (("-r", 1, "--", "true"), ("--suite", path)):
        run = site.json("run", *words, **there)
        assert (run["revision"]["commit"], run["revision"]["dirty"]) == (own, False)
    assert run["cases"][0]["revision"]["commit"] == other
    (site.folder / "go.txt").write_text("BenchmarkA 100 5 ns/op\n")
    site.ctl("import", site.folder / "go.txt", "--commit", "HEAD", **there)
    assert site.json("show", "last")["revision"]["commit"] == own


def test_a_hooks_other_variables_lend_no_commit_to_a_folder_outside(site):
    path = suite(site, ONE + "repeat = 1", "outside/suite.toml")
    tree = suite(site, "", "tree/file").parent
    own = commit(site, tree)
    there = {"cwd": tree, "env": {"GIT_INDEX_FILE": ".git/index"}}
    assert site.json("run", "-r", 1, "--", "true", **there)["revision"]["commit"] == own
    assert "revision" not in site.json("run", "--suite", path, **there)
