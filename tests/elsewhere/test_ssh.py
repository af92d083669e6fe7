"""`--on HOST`, against a real sshd."""
import csv
import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BUILD, QUICK, WORKLOAD, finish, until
from processes import leftovers, processes_named

HAS_SLURM = False
ON = ("--on", "node1")
BRIEF = ("-r", 2, "--no-simulate")


@pytest.fixture
def node(machines):
    return machines.nodes[0]


def script(path, text):
    path.write_text("#!/bin/sh\n" + text)
    path.chmod(0o755)


def received_bytes(node):
    """By the node, as its link has counted them."""
    links = json.loads(subprocess.check_output(["ip", "-j", "-s", "link", "show", node.link]))
    return links[0]["stats64"]["tx"]["bytes"]


def test_a_run_is_stored_here_under_the_hosts_facts(site):
    runs = [site.json("run", *ON, *BRIEF, "--label", label, "--", "true") for label in "ab"]
    assert runs[0]["host"]["name"] == runs[0]["cases"][0]["host"] == "node1"
    assert site.json("show", runs[0]["id"]) == runs[0]
    assert {row["name"] for row in site.json("diff", "a", "b")["rows"]} == {"true"}
    series, = site.json("history", "true")["series"]
    assert series["host"] == "node1" and len(series["points"]) == 2
    site.ctl("report", "a")
    assert runs[1]["id"] in [run["id"] for run in site.json("list", *ON)["runs"]]
    done = site.ctl(*ON, *QUICK)
    assert "On node1: 1 core" in done.stdout
    assert "Welcome" not in done.stdout + done.stderr and "Authorised" not in done.stderr


def test_other_subcommands_and_statuses(site, node):
    assert site.json("doctor", *ON)["host"]["name"] == "node1"
    assert site.json("status", *ON)["store"].startswith(str(node.home))
    site.ctl(*ON, "explain", "-r", 1, "-o", "here.folded", "sleep 0.05")
    assert "[sleeping]" in (site.folder / "here.folded").read_text()
    assert "\n  broken\n" in site.ctl(*ON, "run", "--shell", "--", "echo broken >&2; false",
                                      status=1).stderr
    site.ctl(*ON, "show", "nothing", status=2)
    assert site.json("compare", *ON, "--fail-above", "5%", "--no-simulate", "true", "sleep 0.02",
                     status=3)["verdict"] == "WORSE"


def test_arguments_arrive_byte_for_byte_and_only_named_variables_travel(site, node):
    words = [b"$(touch hit)", b"a b;`touch hit`", b"'\"\\", b"", b"-oProxyCommand=x", b"\xff\n*"]
    line = 'printf "%s|" "$@" "$NAMED" "$UNNAMED" >arguments; cat /proc/[0-9]*/cmdline >lines'
    site.ctl(*ON, "run", "-r", 1, "--no-simulate", "--env", "NAMED=s3cret value", "--",
             "sh", "-c", line, "sh", *words, env={"UNNAMED": "x"})
    assert (node.home / "arguments").read_bytes() == b"|".join([*words, b"s3cret value", b"", b""])
    assert b"s3cret" not in (node.home / "lines").read_bytes() and not (node.home / "hit").exists()
    done = site.ctl(*ON, "run", "-r", 1, "--no-simulate", "--show-output", "--", "echo", "shown")
    assert done.stdout.startswith("shown\n")


@pytest.mark.parametrize("host", ["-oProxyCommand=touch hit", "a;b", "u@-x", "$(x)", "node1,node1"])
def test_a_host_is_never_an_option_or_shell_syntax(site, host):
    site.ctl(f"--on={host}", "status", status=2)


def test_what_is_unchanged_is_not_sent_again(site, node):
    (site.folder / "data/deep").mkdir(parents=True)
    (site.folder / "data/deep/big").write_bytes(random.Random(1).randbytes(3_000_000))
    (site.folder / "data/link").symlink_to("deep/big")
    sizes, keys = [], set()
    for version in (1, 1, 2):
        script(site.folder / "check", f"test $(wc -c <data/link) = 3000000 && : >data/deep/big && "
               f"stat -c '%a {version}' . >~/seen")
        before = received_bytes(node)
        run = site.json("run", *ON, "--send", "check", "--send", "data", "-r", 1, "--no-simulate",
                        "--", "./check")
        sizes.append(received_bytes(node) - before)
        keys.add(run["cases"][0]["key"])
        assert (node.home / "seen").read_text() == f"700 {version}\n"
    assert sizes[0] > 3e6 and max(sizes[1:]) < 1e5
    assert keys == {f"./check in {site.folder}"}

    sent = node.home / ".cache/counters/sent"
    assert not list((sent / "folders").iterdir())
    (sent / "folders/old").mkdir()
    for path in [*(sent / "files").iterdir(), sent / "folders/old"]:
        os.utime(path, (1e9, 1e9))
    site.ctl(*ON, "--send", "check", "status")
    assert len(list(sent.glob("*/*"))) == 1
    assert "no such file" in site.ctl(*ON, "--send", "missing", "status", status=2).stderr


def test_a_path_that_is_wrong_there_gets_its_remedy(site):
    script(site.folder / "program", "")
    assert "--send PATH" in site.ctl(*ON, "run", "--", "./program", status=1).stderr
    assert "--send PATH" in site.ctl(*ON, "run", "--suite", "program", status=2).stderr
    for sent in ("program", ".", site.folder / "program"):
        done = site.ctl(*ON, "--send", sent, "run", "--", site.folder / "program", status=2)
        assert "write ./program for" in done.stderr


def test_several_hosts_run_at_once_and_print_side_by_side(site, machines):
    meet = f"touch {machines.top}/met-$(hostname); until [ -e {machines.top}/met-node1 " \
        f"-a -e {machines.top}/met-node2 ]; do sleep 0.01; done"
    text = site.ctl("--on", "node1,node2", "run", *BRIEF, "--timeout", "20s", "--name", "meet",
                    "--shell", "--", meet).stdout
    assert ["case", "metric", "node1", "node2"] in [line.split() for line in text.splitlines()]
    assert len(site.states()) == 2
    runs = json.loads(site.ctl("--on", "node1,closed,node2", *QUICK, "--json",
                               status=1).stdout)["runs"]
    assert [run["host"]["name"] for run in runs] == ["node1", "node2"]
    assert list(site.json("doctor", "--on", "node2,node1")) == ["node2", "node1"]
    rows = csv.DictReader(site.ctl("list", "--on", "node2,node1", "--limit", 1, "--format",
                                   "csv").stdout.splitlines())
    assert [(row["on"], row["state"]) for row in rows] == [("node2", "DONE"), ("node1", "DONE")]


def test_revisions_and_bisect_build_here_and_measure_there(site, node):
    def git(*words):
        return subprocess.check_output(["git", "-c", "user.name=a", "-c", "user.email=a@b", *words],
                                       cwd=site.folder / "project", text=True).strip()

    (site.folder / "project").mkdir()
    git("init", "-q")
    commits = []
    for number, seconds in enumerate(("0.001", "0.001", "0.02", "0.02")):
        script(site.folder / "project/source",
               f"# {number}\ngrep -q login built-on && grep -q line && "
               f"test $(hostname) = node1 && sleep {seconds}")
        git("add", "source")
        git("commit", "-qm", "step")
        commits.append(git("rev-parse", "HEAD"))
    (site.folder / "project/input").write_text("line\n")
    common = (*ON, "--build", "cp source {out}; hostname >built-on", "--input", "input", "{out}")
    there = {"cwd": site.folder / "project"}
    assert site.json("compare", "--no-simulate", "--revisions", "HEAD~2,HEAD", *common,
                     **there)["verdict"] == "WORSE"
    assert site.json("show", "last")["cases"][1]["revision"]["commit"] == commits[3]
    profile = site.json("explain", "-r", 2, "--revisions", "HEAD~2,HEAD", *common, **there)
    assert profile["functions"][0]["name"] == "[sleeping]"
    found = site.json("bisect", "--no-simulate", commits[0], commits[3], *common, **there)
    assert [each["commit"] for each in found["culprits"]] == [commits[2]]
    until(lambda: not list(node.home.glob(".cache/counters/sent/folders/*")))


def test_each_obstacle_has_its_remedy(site, machines):
    def error(host, *words):
        return site.ctl("--on", host, *(words or ["status"]), status=1).stderr

    assert "cannot reach closed" in error("closed") and "ssh-copy-id" in error("stranger")
    foreign = bytearray(Path("/bin/true").read_bytes())
    foreign[18] = 183 if foreign[18] == 62 else 62
    (site.folder / "foreign").write_bytes(foreign)
    (site.folder / "foreign").chmod(0o755)
    assert "so build it for" in error("node1", "--send", "foreign", "run", "--", "./foreign")
    program = machines.nodes[1].home / "bin/counterctl"
    try:
        program.unlink()
        assert "install it there" in error("node2")
        script(program, "echo 'error: not expected' >&2; exit 2")
        assert "too old" in error("node2")
        script(program, "printf '\\ncounterctl-serves 9.0.0\\n'; cat")
        assert "has counterctl 9.0.0" in error("node2")
    finally:
        program.unlink()
        program.symlink_to(BUILD / "bin/counterctl")


def field(number, data):
    length, prefix = len(data), b""
    while length > 127:
        length, prefix = length >> 7, prefix + bytes([length & 127 | 128])
    return (bytes([number << 3 | 2]) if number else b"") + prefix + bytes([length]) + data


@pytest.mark.parametrize("report, message", [
    (field(8, field(1, b"../stolen") + field(2, b"x")), "not asked for"),
    (field(6, field(1, b"../../stolen")), "bad id"),
    (field(7, field(1, field(2, field(1, b"0" * 32)))), "cannot be used"),
    (field(3, b"\x1b[2Jtext"), "\\x1b[2Jtext"),
    (b"\xff" * 9, "damaged")])
def test_what_comes_back_is_checked(site, report, message):
    version = site.ctl("--version").stdout.split()[1]
    (site.folder / "answer").write_bytes(f"\ncounterctl-serves {version}\n".encode()
                                         + field(0, field(1, report) + b"\x10\x01"))
    script(site.folder / "ssh", "cat answer")
    done = site.ctl("--on", "x", "explain", "-o", "a.html", "true", status=1,
                    env={"COUNTERS_SSH": "./ssh"})
    assert message in done.stderr and "\x1b" not in done.stderr
    assert not list(site.folder.parent.rglob("stolen")) and not site.states()


def test_ctrl_c_cancels_there_and_shows_progress_here(site):
    client = site.start(*ON, "run", "--", "sleep", "100", start_new_session=True)
    assert " on node1 (" in client.stderr.readline()
    os.killpg(client.pid, signal.SIGINT)
    assert "CANCELLED" in finish(client, -signal.SIGINT).stdout
    assert list(site.states().values()) == ["CANCELLED"]
    until(lambda: not leftovers())


@pytest.mark.parametrize("fault", ["cut", "kill"])
@pytest.mark.parametrize("seed", range(4))
def test_no_result_is_lost_or_doubled_and_no_process_stays(site, node, fault, seed):
    """The run takes 0.3 s. The last two seeds' would take for ever."""
    label = f"{fault}{seed}"
    client = site.start(*ON, "run", "-r", 1, "--no-simulate", "--label", label, "--", "sleep",
                        "0.3" if seed < 2 else "1000", env={"COUNTERS_SILENCE": "1s"})
    until(lambda: processes_named("sleep"))
    time.sleep(random.Random(label).uniform(0.05, 0.35))
    try:
        node.connect(False) if fault == "cut" else client.kill()
        done = finish(client, None)
        until(lambda: not leftovers())
    finally:
        node.connect(True)
    assert done.returncode != 1 or "counterctl wait" in done.stderr
    there, = site.json("list", *ON, "--label", label)["runs"]
    assert there["state"] in (("DONE", "CANCELLED") if seed < 2 else ("CANCELLED",))
    for _ in range(2):
        site.ctl("wait", there["id"][:8], status=0 if there["state"] == "DONE" else 1)
        assert site.states() == {there["id"]: there["state"]}


def test_a_detached_run_keeps_its_files_and_is_fetched_once(site, node):
    subprocess.run([*site.environment["COUNTERS_SSH"].split(), "-T", "node1",
                    f"setsid -f {BUILD}/bin/countersd </dev/null &>/dev/null"], check=True,
                   capture_output=True)
    try:
        until(lambda: not site.json("status", *ON)["embedded"])
        shutil.copy(WORKLOAD, site.folder / "program")
        first = site.ctl(*ON, "run", "--detach", "--", "sleep", "1000").stdout.strip()
        second = site.ctl(*ON, "--send", "program", "run", "--detach", *BRIEF, "--", "./program",
                          "touch", "1").stdout.strip()
        script(site.folder / "program", "false")
        site.ctl(*ON, "--send", "program", "status")
        assert site.json("cancel", first)["state"] == "CANCELLED"
        assert site.json("wait", "last")["id"] == site.json("wait", *ON, second)["id"] == second
        assert site.states() == {second: "DONE"}
    finally:
        for daemon in processes_named("countersd"):
            os.kill(daemon, signal.SIGTERM)
