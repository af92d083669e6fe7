"""`bisect` on real histories. tests/experiments has the search's own cases."""
import shlex
import signal

import pytest

from git_project import Project
from harness import BUILD, finish, needs_translator, until

EXACT = ("--metric", "instructions", "-r", 1, "--build", "make bench", "./bench")


def culprits(result):
    return [each["commit"] for each in result["culprits"]]


@needs_translator
def test_every_step_is_named_past_failures_and_through_a_merge(site):
    project = Project(site)
    good = project.commit(1_000_000)
    project.git("checkout", "-qb", "topic")
    project.commit(1_000_001)
    first = project.commit(1_100_000, subject="Do more work")
    project.commit(1_100_001)
    project.git("checkout", "-q", "main")
    project.commit()
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    project.commit(1_100_002)
    broken = []
    for steps, status in (("syntax error", 0), (1_100_002, 1)):
        broken.append(project.commit(steps, status))
        project.commit(1_100_003 + status)
    second = project.commit(1_400_000)
    project.commit(1_400_001)
    before = project.contents()
    result = site.json("bisect", good, "main", *EXACT, **project.options())
    assert culprits(result) == [first, second] and "reason" not in result
    step = result["culprits"][0]
    assert step["subject"] == "Do more work" and 1.05 < step["low"] <= step["high"] < 1.1
    assert {each["commit"] for each in result["skipped"]} == set(broken)
    assert project.contents() == before and not list(project.temporary.iterdir())
    assert "main" in site.ctl(*shlex.split(step["explain"])[1:], **project.options()).stdout


@needs_translator
def test_equal_code_is_measured_once_and_equal_ends_have_no_culprit(site):
    project = Project(site)
    commits = [project.commit(1_000_000 if index < 5 else 900_000) for index in range(8)]
    result = site.json("bisect", commits[0], commits[-1], *EXACT, **project.options())
    assert culprits(result) == [commits[5]] and result["culprits"][0]["verdict"] == "BETTER"
    assert result["builds"] == 5 and result["comparisons"] == 3
    same = site.ctl("bisect", commits[0], commits[4], *EXACT, **project.options())
    assert "No culprit: the two ends are the same." in same.stdout
    assert "older commit first" in site.ctl("bisect", "HEAD", "HEAD~", "true", status=2,
                                            **project.options()).stderr


@needs_translator
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_search_goes_on(site, how):
    project = Project(site)
    commits = [project.commit(1_000_000 + index + 200_000 * (index >= 7)) for index in range(9)]
    log, block = site.folder / "log", site.folder / "block"
    block.write_text(commits[7])
    build = f"git rev-parse HEAD >> {log}; grep -qs $(git rev-parse HEAD) {block} && sleep 600"
    command = ("bisect", commits[0], commits[-1], "--metric", "instructions", "-r", 1,
               "--build", build + "; make bench", "./bench")
    process = site.start(*command, **project.options())
    until(lambda: site.descendants("sleep"))
    process.send_signal(how)
    finish(process, -how)
    block.unlink()
    log.write_text("")
    assert culprits(site.json(*command, **project.options())) == [commits[7]]
    assert commits[4] not in log.read_text()
    assert not list((site.state / "bisect").iterdir()) and not list(project.temporary.iterdir())


def data_history(site, lines):
    """A program that executes the shell line in a file, after a harmless change of its code."""
    project = Project(site)
    commits = []
    for index, line in enumerate(lines):
        (project.folder / "main.c").write_text(
            f'int v = {min(index, 1)}, system(const char*);\n'
            'int main(void) { return system(". ./work") != 0; }\n')
        (project.folder / "work").write_text(line)
        commits.append(project.commit())
    return project, commits


def test_a_change_in_a_data_file_is_found_past_a_commit_that_hangs(site):
    quick, slow = "true", "sleep 0.004"
    project, commits = data_history(site, [quick, quick, "sleep 600", quick, slow, slow])
    result = site.json("bisect", commits[0], "HEAD", "--margin", "50%", "--budget", "100ms",
                       "--no-simulate", "--build", "make bench", "./bench", **project.options())
    assert culprits(result) == [commits[4]]
    assert [each["commit"] for each in result["skipped"]] == [commits[2]]


@needs_translator
def test_a_merge_is_not_blamed_for_a_branch_that_cannot_be_tested(site):
    project = Project(site)
    project.commit(1_000_000, status=1)
    project.git("checkout", "-qb", "topic")
    slow = project.commit(2_000_000)
    project.git("checkout", "-q", "main")
    good = project.commit(1_000_000)
    project.git("merge", "-q", "-X", "theirs", "-m", "Merge", "topic")
    result = site.json("bisect", good, "main", *EXACT, **project.options())
    assert not culprits(result) and result["ranges"][0]["untested"] == [slow]
    assert slow not in [each["commit"] for each in result["skipped"]]


def test_the_benchmark_that_changed_is_followed_by_its_time(site):
    project = Project(site)
    (project.folder / "bench").symlink_to(BUILD / "test-bin/google-benchmarks")
    commits = []
    for steps in (1000, 1001, 3000, 3001):
        (project.folder / "run").write_text(f'#!/bin/sh\nSTEPS_bench={steps} exec ./bench "$@"\n')
        (project.folder / "run").chmod(0o755)
        commits.append(project.commit())
    result = site.json("bisect", commits[0], "HEAD", "--harness", "google", "--margin", "30%",
                       "--slice", "1ms", "./run", **project.options())
    assert culprits(result) == [commits[2]] and result["benchmark"] == "chain"
    assert "--benchmark_filter=^chain$" in result["culprits"][0]["explain"]
