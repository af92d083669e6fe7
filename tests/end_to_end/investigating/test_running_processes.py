"""`run --pid` and `explain --pid`."""
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import finish, median, needs_root, until
from profiles import (STACKS, WORK, costs, is_in_order, own_copy, read_folded, samples, sees_kernel,
                      share_with)

pytestmark = samples


def start_server(site, *command):
    server = site.spawn(*(command or [STACKS]), "serve", WORK, stdin=subprocess.PIPE)
    assert server.stdout.readline() == "done\n"
    return server


def ask(server, letters):
    for letter in letters:
        server.stdin.write(letter)
        server.stdin.flush()
        assert server.stdout.readline() == "done\n"


def watch(site, command, server, *options):
    watcher = site.start(command, "--pid", server.pid, *options)
    assert "watching" in watcher.stderr.readline()
    return watcher


def explained(site, server, letters):
    watcher = watch(site, "explain", server, "--json", "-o", "out.folded")
    ask(server, letters)
    watcher.send_signal(signal.SIGINT)
    return json.loads(finish(watcher).stdout), read_folded(site.folder / "out.folded")


def test_explain_follows_later_threads_and_children_and_leaves_the_process_alone(site):
    server = start_server(site)
    cpus = os.sched_getaffinity(server.pid)
    profile, stacks = explained(site, server, "tc")
    assert profile["observed"] and profile["sides"][0]["threads"][0]["tid"] == server.pid
    assert share_with(stacks, "in_thread", "spin") > 0.15
    assert share_with(stacks, "main", "serve", "by_printer", "spin") > 0.15
    assert os.sched_getaffinity(server.pid) == cpus
    ask(server, "p")


@sees_kernel
def test_a_process_that_only_sleeps_shows_where(site):
    server = start_server(site)
    until(lambda: Path(f"/proc/{server.pid}/stat").read_text().split()[2] == "S")
    profile = site.json("explain", "--pid", server.pid, "--budget", "100ms")
    assert costs(profile)["[sleeping]"]["share"] > 0.99
    assert is_in_order(profile["sides"][0]["threads"][0]["waited_in"], "main", "serve", "read")


def test_a_process_whose_main_thread_has_ended(site):
    busy = site.spawn(STACKS, "orphan", 1000 * WORK)
    until(lambda: Path(f"/proc/{busy.pid}/stat").read_text().split()[2] == "Z")
    assert site.json("explain", "--pid", busy.pid, "--budget",
                     "200ms")["functions"][0]["name"] == "spin"


def test_a_deleted_and_replaced_program_has_its_own_names(unprivileged):
    program = own_copy(unprivileged)
    server = start_server(unprivileged, program)
    os.remove(program)
    shutil.copy("/bin/true", program)
    assert share_with(explained(unprivileged, server, "t")[1], "in_thread", "spin") > 0.7


def test_a_deleted_library_is_read_from_memory(unprivileged):
    if Path("/proc/sys/kernel/yama/ptrace_scope").exists() and \
            Path("/proc/sys/kernel/yama/ptrace_scope").read_text() != "0\n":
        pytest.skip("the memory of other processes may not be read")
    libc = next(line.split()[-1] for line in open("/proc/self/maps") if "/libc.so" in line)
    copy = shutil.copy(libc, unprivileged.folder)
    server = start_server(unprivileged, "env", "LD_LIBRARY_PATH=.", own_copy(unprivileged))
    os.remove(copy)
    assert share_with(explained(unprivileged, server, "c")[1],
                      "_start", "__libc_start_main", "by_printer") > 0.5


@needs_root
def test_a_file_in_the_processs_own_mount_namespace(site):
    (site.folder / "inner").mkdir()
    shutil.copy("/bin/true", site.folder / "inner/stacks")
    server = start_server(site, "unshare", "--mount", "sh", "-c",
                          f'mount -t tmpfs none inner; cp {STACKS} inner; exec inner/stacks "$@"',
                          "sh")
    assert share_with(explained(site, server, "t")[1], "in_thread", "spin") > 0.7


def test_run_counts_until_the_end_and_prints_intervals_as_they_come(either):
    server = start_server(either)
    watcher = watch(either, "run", server, "--interval", "20ms", "--label", "live")
    assert "page faults" in watcher.stdout.readline()
    ask(server, "ptc")
    server.stdin.close()
    assert "get no verdict" in " ".join(finish(watcher).stdout.split())
    run = either.json("show", "last")
    case, = run["cases"]
    assert run["spec"]["observed"]["pid"] == server.pid and run["label"] == "live"
    assert 3000 <= median(case, "page-faults") < 3200
    assert sum(each["counts"]["page-faults"] for each in case["intervals"]) == \
        median(case, "page-faults")
    assert "low" not in case["metrics"]["task-clock"]


def test_an_observed_run_gets_no_verdict_and_no_history(site):
    server = start_server(site)
    runs = [site.json("run", "--pid", server.pid, "--budget", "30ms") for _ in range(2)]
    assert median(runs[0]["cases"][0], "page-faults") == 0
    comparison = site.json("diff", "--fail-above", "5%", *(run["id"] for run in runs), status=4)
    assert {row["verdict"] for row in comparison["rows"]} == {"INCOMPARABLE"}
    assert "observed" in comparison["rows"][0]["reason"]
    assert "median" not in site.ctl("history", "--json", "stacks", status=None).stdout


@pytest.mark.parametrize("command", ["run", "explain"])
def test_mistakes_are_refused(site, command):
    assert "no process" in site.ctl(command, "--pid", 2**22 + 1, status=2).stderr
    for option in (("--cpu", 0), ("-r", 2), ("--shell",), ("--budget", "0s")):
        site.ctl(command, "--pid", os.getpid(), *option, status=2)


@needs_root
@pytest.mark.parametrize("command", ["run", "explain"])
def test_roots_daemon_lends_no_rights(served, command):
    server = start_server(served)
    shutil.copy(served.bin / "counterctl", served.folder)
    served.bin, served.uid = served.folder, 65534
    done = served.ctl(command, "--pid", server.pid, "--budget", "10ms", status=1)
    assert "cannot attach" in done.stderr or "cannot sample" in done.stderr
