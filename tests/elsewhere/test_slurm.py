"""`--on slurm`, against a real cluster of two nodes."""
import json
import os
import random
import signal
import time

import pytest

from harness import BUILD, deciding, finish, until
from processes import leftovers, processes_named

HAS_SLURM = True
ON = ("--on", "slurm")
BRIEF = ("-r", 3, "--no-simulate")
HARNESS = BUILD / "test-bin/google-benchmarks"


@pytest.fixture(autouse=True)
def tidy(machines, site):
    yield
    until(lambda: not leftovers())
    machines.await_idle()
    assert not list(site.folder.glob(".cache/counters/jobs/*"))


def write_suite(site, commands):
    (site.folder / "suite.toml").write_text("".join(
        f"[[benchmark]]\nname = '{name}'\ncommand = '{command}'\nshell = true\n"
        for name, command in commands.items()))
    return "--suite", "suite.toml"


def test_a_suite_is_one_run_with_one_verdict(site):
    commands = {f"b{index}": "echo {side} $(hostname) $SECRET >>log-" + str(index)
                for index in range(5)}
    commands["slow"] = "sleep 0.0{side}"
    comparison = site.json("compare", *ON, *write_suite(site, commands), "--set", "side=0,2",
                           "--no-simulate",
                           "-r", 30, "--fail-above", "50%", "--env", "SECRET=kept", "--label",
                           "whole",
                           "--slurm-option=--time=5", status=3)
    assert set(deciding(comparison)) == set(commands) and comparison["verdict"] == "WORSE"
    run = site.json("show", "last")
    assert run["label"] == "whole" and [host["name"] for host in run["hosts"]] == ["node1", "node2"]
    assert [case["name"].split()[0] for case in run["cases"][::2]] == list(commands)
    assert {each["command"]["compare"]["suite_size"]
            for each in run["spec"]["suite"]["benchmarks"]} == {6}
    for index in range(5):
        node = run["cases"][2 * index]["host"]
        assert set((site.folder / f"log-{index}").read_text().splitlines()) == {f"0 {node} kept",
                                                                                f"2 {node} kept"}
    assert "On node1, node2" in site.ctl("show", "last").stdout


def test_histories_and_diffs_keep_cpu_models_apart(site):
    run = site.json("run", *ON, *BRIEF, *write_suite(site, {"a": "true", "b": "true"}))
    exported = json.loads(site.ctl("export", "last").stdout)
    other, = exported["runs"]
    other["id"] = "0" * 32
    other["hosts"][1]["cpu_model"] = "Another"
    (site.folder / "other.json").write_text(json.dumps(exported))
    site.ctl("import", "other.json")
    rows = deciding(site.json("diff", run["id"], other["id"]))
    for case in run["cases"]:
        differs = case["host"] == "node2"
        assert ("CPUs differ" in rows[case["name"]].get("reason", "")) == differs
        assert len(site.json("history", case["key"], "--merge-hosts")["series"]) == 1 + differs


def test_a_harness_is_spread_over_the_nodes(site):
    words = ("--no-simulate", "-r", 12, HARNESS, HARNESS)
    here = site.json("compare", *words)
    names = [case["name"] for case in site.json("show", "last")["cases"]]
    spread = site.json("compare", *ON, *words)
    assert set(deciding(spread)) == set(deciding(here))
    assert spread["confidence"] == here["confidence"]
    run = site.json("show", "last")
    assert [case["name"] for case in run["cases"]] == names
    assert run["spec"]["command"]["compare"]["suite_size"] == len(names) // 2
    nodes = {(case["benchmark"], case["host"]) for case in run["cases"]}
    assert len(nodes) == len(names) // 2 and {node for _, node in nodes} == {"node1", "node2"}


def test_short_benchmarks_share_a_task_and_outlive_the_client(site, machines):
    suite = write_suite(site, {f"b{index}": "./program" for index in range(12)})
    (site.folder / "program").write_text("#!/bin/sh\n")
    (site.folder / "program").chmod(0o755)
    name = site.ctl("run", "--on", "slurm:one", "--send", "program", *BRIEF, *suite,
                    "--detach").stdout.strip()
    (site.folder / "program").unlink()
    assert len(machines.slurm("squeue", "-h", "-r", "-t", "all", "-n",
                              f"counters-{name[:12]}").splitlines()) == 1
    until(lambda: len(list(site.folder.glob(".cache/counters/jobs/*/results/[0-9]*"))) == 12)
    assert not list(site.folder.glob(".cache/**/*.db*"))
    waiters = [site.start("wait", "--json", name) for _ in range(2)]
    runs = [json.loads(finish(each).stdout) for each in waiters]
    assert runs[0] == runs[1] and [case["host"] for case in runs[0]["cases"]] == ["node1"] * 12
    assert site.states() == {name: "DONE"}


def test_ctrl_c_and_cancel_end_the_tasks_and_keep_what_had_finished(site):
    suite = write_suite(site, {"a": "true", "b": "true", "c": "sleep 1000", "d": "sleep 1000"})
    client = site.start("run", *ON, *BRIEF, *suite, start_new_session=True)
    until(lambda: "2 running, 0 pending" in client.stderr.readline())
    until(lambda: len(processes_named("sleep")) == 2)
    os.killpg(client.pid, signal.SIGINT)
    finish(client, -signal.SIGINT)
    run = site.json("show", "last")
    assert run["state"] == "CANCELLED"
    assert [case["name"] for case in run["cases"] if case["metrics"]] == ["a", "b"]
    site.ctl("run", *ON, *BRIEF, *suite, "--detach")
    assert site.json("cancel", *ON, "last")["state"] == "CANCELLED"


@pytest.mark.parametrize("seed", range(2))
def test_a_node_and_the_client_die_and_each_benchmark_counts_once(site, machines, seed):
    choice = random.Random(seed)
    suite = write_suite(site, {f"b{index}": "sleep 0.15" for index in range(8)})
    client = site.start("run", *ON, *BRIEF, *suite)
    until(lambda: len(processes_named("sleep")) == 2)
    time.sleep(choice.uniform(0, 1.2))
    finished = {int(path.name): "node1" if b"node1" in path.read_bytes() else "node2"
                for path in site.folder.glob(".cache/counters/jobs/*/results/[0-9]*")}
    node = machines.nodes[seed]
    node.kill()
    # Slurm would notice by itself, after minutes.
    machines.slurm("scontrol", "update", f"NodeName={node.name}", "State=DOWN", "Reason=dead")
    time.sleep(choice.uniform(0, 1.5))
    client.kill()
    try:
        run = site.json("wait", "last")
    finally:
        node.start()
    assert [case["name"] for case in run["cases"]] == [f"b{index}" for index in range(8)]
    assert all(case["metrics"]["wall-time"]["samples"] == 3 for case in run["cases"])
    assert [case["host"] for case in run["cases"]].count(node.name) < 4
    assert all(run["cases"][unit]["host"] == name for unit, name in finished.items())
    assert site.states() == {run["id"]: "DONE"}


def test_a_task_that_always_dies_is_listed_and_blocks_the_gate(site):
    kills_task = "echo >>tries; kill -9 $(cut -d\" \" -f4 /proc/$PPID/stat); sleep 9 # {side}"
    suite = write_suite(site, {"fatal": kills_task, "other": "true {side}", "good": "true {side}"})
    comparison = site.json("compare", *ON, *suite, "--set", "side=1,2", "--no-simulate", "-r", 100,
                           "--fail-above", "500%", status=1)
    lost, = comparison["unmatched"]
    assert lost["name"] == "fatal" and "no result in 3 tries" in lost["failure"]
    assert comparison["gate"] == "UNDECIDED" and deciding(comparison)["good"]["gate"] == "PASSED"
    assert (site.folder / "tries").read_text() == "\n" * 3


def test_benchmarks_that_write_files_never_share_a_folder(site):
    (site.folder / "suite.toml").write_text("".join(
        f"[[benchmark]]\nname = '{name}'\nshell = true\nprepare = 'echo {name} >input'\n"
        f"command = 'sleep 0.1; grep -q {name} input'\n" for name in "ab"))
    for sent, nodes in ((), 1), (("--send", "suite.toml"), 2):
        run = site.json("run", *ON, *sent, "-r", 8, "--no-simulate", "--suite", "suite.toml")
        assert len(run["hosts"]) == nodes
        assert [case["key"] for case in run["cases"]] == ["a", "b"]


def test_a_later_try_has_the_first_ones_environment(site):
    dies_once = 'echo $WHO >>seen; mkdir died && kill -9 $(cut -d" " -f4 /proc/$PPID/stat); true'
    name = site.ctl("run", *ON, *BRIEF, "--detach", "--shell", "--", dies_once,
                    env={"WHO": "submitter"}).stdout.strip()
    assert f"counterctl wait {name[:12]}" in site.ctl("list").stderr
    assert f"counterctl wait {name[:12]}" in site.ctl("show", name, status=2).stderr
    site.ctl("wait", name, env={"WHO": "waiter"})
    assert set((site.folder / "seen").read_text().split()) == {"submitter"}


def test_scancel_and_a_timeout_end_a_run_for_good(site, machines):
    name = site.ctl("run", *ON, *BRIEF, "--detach", "--", "sleep", 1000).stdout.strip()
    until(lambda: processes_named("sleep"))
    machines.slurm("scancel", "-n", f"counters-{name[:12]}")
    assert site.json("wait", name, status=1)["state"] == "CANCELLED"
    suite = write_suite(site, {"a": "sleep 1000", "b": "sleep 1000", "c": "sleep 1000"})
    errors = site.ctl("run", *ON, *BRIEF, *suite, "--timeout", "1s", status=1).stderr
    assert "timed out after 1" in errors and "tried again" not in errors


def test_mistakes_are_refused_before_anything_is_queued(site):
    assert "no partition absent" in site.ctl("--on", "slurm:absent", "run", "sum", status=2).stderr
    assert "sbatch failed" in site.ctl(*ON, "--slurm-option=--nonsense", "run", "sum",
                                       status=1).stderr
    assert "login node" in site.ctl(*ON, "run", "sum", status=1, env={"PATH": "/nowhere"}).stderr
    for words in [(*ON, "doctor"), ("--slurm-option=-x", "status"), ("--send", ".", "status"),
                  (*ON, "run", "--show-output", "--", "true"), (*ON, "run", "--pid", 1)]:
        site.ctl(*words, status=2)
