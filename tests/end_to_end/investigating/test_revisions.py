"""--revisions, and the order of commits in a history."""
import signal
from pathlib import Path

import pytest

from git_project import Project
from harness import deciding, finish, until

FEW = ("-r", 3, "--no-simulate")
MAKE = ("--build", "make bench")


@pytest.fixture
def project(site):
    made = Project(site)
    made.commit(5_000_000)
    return made


def printed(site, project, revisions, line, folder=None, **options):
    """What a shell line prints in each revision's tree, as a build."""
    log = site.folder / "log"
    log.write_text("")
    result = site.ctl("compare", *FEW, "--revisions", revisions, "--build", f"({line}) >> {log}",
                      "true", **project.options(folder), **options)
    return log.read_text().split(), result


def test_the_work_tree_is_compared_as_it_stands_and_is_not_touched(either):
    project = Project(either)
    first = project.commit(5_000_000)
    project.write(1)
    project.git("stash")
    project.git("branch", "other")
    project.write(25_000_000)
    (project.folder / "bench").write_text("a product of some other build")
    before = project.contents()
    result = either.json("compare", "--revisions", "main,.", *MAKE, "--fail-above", "50%",
                         f"{project.folder}/bench", status=3,
                         **project.options(GIT_DIR=str(project.folder / ".git")))
    assert deciding(result)["work tree"]["ratio"] > 2
    assert project.contents() == before and not list(project.temporary.iterdir())
    old, new = either.json("show", "last", status=None)["cases"]
    assert (old["revision"]["commit"], old["revision"]["dirty"]) == (first, False)
    assert new["revision"]["dirty"] and "counters-work" not in str(new["parameters"]) + new["key"]


def test_the_trees_have_paths_of_one_length_and_know_their_version(site, project):
    project.git("tag", "-a", "v1", "-m", "v1")
    (project.folder / "sub").mkdir()
    (project.folder / "sub/tracked").write_text("")
    (project.folder / ".gitignore").write_text("ignored\n")
    project.commit()
    project.git("branch", "a/long/name")
    for name in ("ignored", "untracked", "cmake/CMakeCache.txt"):
        (project.folder / "sub" / name).parent.mkdir(exist_ok=True)
        (project.folder / "sub" / name).write_text("")
    words, _ = printed(site, project, "a/long/name,.", "echo ${#PWD} ${PWD##*/} * $(git describe)",
                       project.folder / "sub")
    version = project.git("describe")
    assert words == [words[0], "sub", "tracked", version,
                     words[0], "sub", "tracked", "untracked", version]


def test_cargo_cannot_build_two_trees_into_one_folder(site, project):
    log = site.folder / "log"
    (site.folder / "cargo").write_text(f'#!/bin/sh\necho "$CARGO_TARGET_DIR$*" >> {log}\n')
    (site.folder / "cargo").chmod(0o755)
    site.ctl("compare", "-r", 1, "--revisions", "main,.", f"{site.folder}/cargo run -- x",
             **project.options(CARGO_TARGET_DIR="/shared"))
    lines = set(log.read_text().splitlines())
    assert len(lines) == 2 and all(line.startswith("run --target-dir=") for line in lines)


def test_a_suite_and_explain_take_revisions(site, project):
    project.commit(15_000_000)
    (project.folder / "suite.toml").write_text('[[benchmark]]\nname = "a"\ncommand = "./bench"\n')
    revisions = ("--revisions", "HEAD~,HEAD")
    result = site.json("compare", *FEW, *revisions, *MAKE, "--suite", "suite.toml",
                       **project.options())
    assert result["sides"] == ["HEAD~", "HEAD"] and deciding(result)["a"]["ratio"] > 1.3
    explained = site.ctl("explain", *revisions, "--budget", "300ms", "--build",
                         "cc -O1 main.c -o {out}", "{out}", **project.options())
    assert "main" in explained.stdout and "HEAD~" in explained.stdout


def test_mistakes_name_their_cause_and_leave_nothing(site, project):
    def error(revisions, *options, status=2, **where):
        return site.ctl("compare", "--revisions", revisions, *options, "./bench", status=status,
                        **(where or project.options())).stderr

    assert "knows no commit typo" in error("typo,.")
    assert "2 to 64 revisions" in error("main")
    assert "not a git repository" in error("main,.", cwd=site.folder)
    assert "--detach" in error("main,.", "--detach")
    (project.folder / "built").write_bytes(Path("/bin/true").read_bytes())
    (project.folder / "built").chmod(0o755)
    assert "cannot execute" in site.ctl("compare", "--revisions", "main,main",
                                        project.folder / "built", status=1,
                                        **project.options()).stderr
    project.write("syntax error")
    message = error("main,.", *MAKE, status=1)
    assert "at work tree, the build exited" in message and "main.c" in message
    assert not list(project.temporary.iterdir())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_stays_after_an_interruption_and_the_next_use(site, project, how):
    before = project.contents()
    process = site.start("compare", "--revisions", "main,.", "--build",
                         "mkdir -m 500 closed; exec sleep 600", "true", **project.options())
    until(lambda: site.descendants("sleep"))
    process.send_signal(how)
    finish(process, -how)
    until(lambda: not site.descendants("sleep"))
    assert bool(list(project.temporary.iterdir())) == (how == signal.SIGKILL)
    printed(site, project, "main,.", "true")
    assert not list(project.temporary.iterdir()) and project.contents() == before


def test_submodules_are_at_their_commits(site, project):
    library = Project(site, "library")
    library.commit(1)
    project.git("submodule", "add", "-q", library.folder, "lib")
    project.commit()
    library.commit(2)
    project.git("submodule", "update", "-q", "--remote")
    project.commit()
    (project.folder / "lib/main.c").write_text("#define STEPS 3\n")
    steps = "awk '/define STEPS/ {print $3}' lib/main.c"
    assert printed(site, project, "HEAD~,HEAD,.", steps)[0] == ["1", "2", "3"]
    project.git("clone", "-q", ".", site.folder / "bare")
    _, result = printed(site, project, "HEAD,.", steps, site.folder / "bare", status=1)
    assert "git submodule update --init" in result.stderr


def test_a_shallow_clone_works_or_says_what_to_fetch(site, project):
    project.commit(2)
    project.git("checkout", "-qb", "topic")
    project.commit(3)
    clone = site.folder / "clone"
    project.git("clone", "-q", "--depth=1", "--no-single-branch", f"file://{project.folder}", clone)
    line = "git log --format=%H | wc -l; awk '/define STEPS/ {print $3}' main.c"
    assert printed(site, project, "origin/main,.", line, clone)[0] == ["1", "2", "1", "3"]
    assert "write origin/main" in printed(site, project, "main,.", line, clone, status=2)[1].stderr
    assert "--unshallow" in printed(site, project, "HEAD~2,.", line, clone, status=2)[1].stderr


def test_a_history_follows_ancestry_where_commit_times_tie_or_run_backwards(site, project):
    commits = [project.commit(), project.commit()]
    site.environment["GIT_COMMITTER_DATE"] = "2019-01-01T00:00:00Z"
    commits += [project.commit(), project.commit()]
    for index in (2, 0, 3, 1):
        project.git("checkout", "-q", commits[index])
        site.ctl("run", "-r", 1, "--name", "case", "--", "true", **project.options())
    series, = site.json("history", "case")["series"]
    assert [point["revision"]["commit"] for point in series["points"]] == commits
