"""What `run -- COMMAND` measures, and what it gives the command."""
import base64
import json
import os
import re
import resource
import shutil
import statistics
import subprocess

import pytest

from harness import NOBODY, SANITIZED, WORKLOAD, kept, median, needs_root

PAGE = os.sysconf("SC_PAGESIZE")
ONCE = ("run", "-r", 1, "--warmup", 0)
counts_faults = pytest.mark.skipif(SANITIZED, reason="the sanitizer's shadow takes faults too")


def measure(site, *command, options=(), **more):
    return site.json("run", "-r", 3, *options, "--", *command, **more)["cases"][0]


def test_a_command_gets_times_memory_events_and_its_core_count(either):
    case = measure(either, "sleep", "0.05")
    assert median(case, "wall-time") >= 50e6 > median(case, "task-clock") > 0
    assert median(case, "user-time") + median(case, "system-time") < 50e6
    assert median(case, "max-rss") > 0 and median(case, "page-faults") > 0
    assert (case["name"], case["key"]) == ("sleep 0.05", f"sleep 0.05 in {either.folder}")
    assert case["parameters"]["cores"] == "1" and len(kept(case)) == 3
    instructions = case["metrics"]["instructions"]
    assert instructions["source"] in ("HARDWARE", "SIMULATED") or "median" not in instructions
    table = either.ctl("show", "last").stdout
    assert "1 core (CPU" in table and "peak memory" in table


@counts_faults
def test_threads_and_children_are_counted(site):
    def faults(line):
        return median(measure(site, line, options=["--shell"]), "page-faults")

    idle = faults(f"{WORKLOAD} thread 1; {WORKLOAD} touch 1; true")
    busy = faults(f"{WORKLOAD} thread 2001; {WORKLOAD} touch 3001; true")
    assert busy - idle == pytest.approx(5000, abs=30)


@counts_faults
@pytest.mark.parametrize("pages", [1, 20000])
def test_page_faults_agree_with_perf_stat(site, pages):
    # Address randomisation moves the count of a small program by a few.
    command = (WORKLOAD, "touch", str(pages))
    ours = site.json("run", "-r", 21, "--", *command)["cases"][0]
    reports = [site.spawn("perf", "stat", "-x,", "-e", "page-faults", *command).communicate()[1]
               for _ in range(21)]
    if not re.match(r"\d+,", reports[0]):
        pytest.skip("perf stat cannot count here")
    theirs = statistics.median(int(report.split(",")[0]) for report in reports)
    assert median(ours, "page-faults") == pytest.approx(theirs, rel=0.01, abs=5)


def test_peak_memory_is_that_executions_own(site):
    def peak(*command, **more):
        return median(measure(site, *command, **more), "max-rss")

    large = f"{WORKLOAD} touch {(200 << 20) // PAGE}"
    assert 200 << 20 < peak(large) < 260 << 20
    # The ballast makes counterctl's own peak large, as its process starts as a copy of this one.
    ballast = b"x" * (300 << 20)
    assert peak("true", options=["--prepare", large], preexec_fn=lambda: ballast) < 4 << 20


def test_a_command_is_pinned_to_as_many_cores_as_it_was_given(two_cores, either):
    for cores in (1, 2):
        result = either.ctl(*ONCE, "--cores", cores, "--show-output", "--", "nproc")
        assert result.stdout.startswith(f"{cores}\n") and f"{cores} core" in result.stdout


def test_arguments_arrive_and_are_stored_intact(either):
    arguments = [b"a b", b"", b"'\"", "größe".encode(), b"\xff\xfe", b"--json", b"--", b"[x,y]",
                 b"$HOME|*"]
    command = [b"sh", b"-c", b'printf "%s\\0" "$@" >received', b"sh", *arguments]
    run = either.json(*ONCE, "--", *command)
    assert (either.folder / "received").read_bytes() == b"\0".join(arguments) + b"\0"
    stored, = either.json("show", "last")["spec"]["command"]["commands"]
    assert [base64.b64decode(each) for each in stored["arguments"]] == command
    (either.folder / "received").unlink()
    subprocess.run(["bash", "-c", run["cases"][0]["parameters"]["command"]], cwd=either.folder)
    assert (either.folder / "received").read_bytes() == b"\0".join(arguments) + b"\0"


def test_set_up_precedes_every_execution_and_is_not_measured(site):
    (site.folder / "input").write_text("line\n")
    run = site.json("run", "-r", 3, "--shell", "--prepare", "sleep 0.3; echo prepared >>log",
                    "--input", "input", "--env", "WORD=secret-value", "--name", "mine",
                    "--", "cat >>log; echo $WORD >>log")
    case, = run["cases"]
    executions = 1 + len(case["metrics"]["instructions"].get("passes", [])) + len(case["samples"])
    assert (site.folder / "log").read_text() == "prepared\nline\nsecret-value\n" * executions
    assert median(run["cases"][0], "wall-time") < 300e6
    assert (run["cases"][0]["key"], run["spec"]["command"]["variables"]) == ("mine", ["WORD"])
    assert b"secret-value" not in (site.state / "runs.db").read_bytes()


def test_shown_output_does_not_spoil_json(site):
    result = site.ctl(*ONCE, "--json", "--show-output", "--", "echo", "hello")
    assert json.loads(result.stdout)["state"] == "DONE" and "hello" in result.stderr


def test_gigabytes_of_output_neither_block_nor_fill_memory(site):
    flood = "head -c 2G /dev/zero; head -c 2G /dev/zero >&2"
    inner = (site.bin / "counterctl", *ONCE, "--shell", "--", flood)
    outer, = site.json(*ONCE, "--", *inner)["cases"]
    assert SANITIZED or median(outer, "max-rss") < 50 << 20


def test_a_command_that_reads_standard_input_does_not_wait_for_ours(site):
    client = site.start(*ONCE, "--", "cat", stdin=subprocess.PIPE)
    assert client.wait(60) == 0


@pytest.mark.parametrize("command, words", [
    (["no-such-program"], "no-such-program is not found in PATH"),
    (["./no-such-file"], "No such file"),
    (["./script"], "needs a #! line"),
    (["./windows"], "CRLF"),
    (["sh", "-c", "seq 5000 >&2; printf 'last\\377' >&2; exit 7"],
     r"status 7.*\n  5000\n  last\\xff"),
    (["sh", "-c", "echo dying >&2; kill -SEGV $$"], r"signal 11.*\n  dying"),
    (["sh", "-c", "echo early >&2; mkdir once"], r"ends:\n  early\n  mkdir"),
])
def test_a_command_that_fails_gives_no_figures(either, command, words):
    for name, text in (("script", "true\n"), ("windows", "#!/bin/sh\r\n")):
        (either.folder / name).write_bytes(text.encode())
        (either.folder / name).chmod(0o755)
    result = either.ctl("run", "--json", "--", *command, status=1)
    assert re.search(words, result.stderr, re.S), result.stderr
    run = json.loads(result.stdout)
    assert run["state"] == "FAILED" and run["cases"][0]["metrics"] == {}
    assert either.json("show", "last") == run


def test_failure_can_be_accepted_but_not_a_missing_program_or_failed_set_up(site):
    run = site.json(*ONCE, "--ignore-failure", "--", "sh", "-c", "exit 7")
    assert run["cases"][0]["samples"][0]["exit_status"] == 7
    assert "failures-ignored" in [warning["code"] for warning in run["warnings"]]
    site.ctl(*ONCE, "--ignore-failure", "--", "./no-such-file", status=1)
    result = site.ctl(*ONCE, "--ignore-failure", "--prepare", "false", "--", "true", status=1)
    assert "--prepare false exited" in result.stderr


@pytest.mark.parametrize("arguments, words", [
    (["run", "--", "ls | wc"], "add --shell"),
    (["run", "--prepare", "rm *.o", "--", "true"], "add --shell"),
    (["compare", "true", "true > x"], "add --shell"),
    (["run", "./program"], "counterctl run -- ./program"),
    (["run", "--", "KEY=secret", "true"], "KEY=... before a command"),
    (["run", "--"], "the command is empty"),
    (["run"], "give one workload"),
    (["run", "--size", "1K", "--", "true"], "--size does not apply"),
    (["run", "sum", "--shell"], "--shell does not apply"),
    (["run", "--env", "NAME", "--", "true"], "NAME=VALUE"),
    (["run", "--input", "/dev/stdin", "--", "cat"], "read again"),
    (["compare", "true"], "two or more"),
    (["compare", "true", "true", "--name", "one"], "once for each"),
    (["compare", "true", "true", "--fail-above", "2"], "such as 2%"),
    (["compare", "true", "true", "--metric", "speed"], "wall-time, user-time"),
    (["compare", "true", "true", "--fast"], "unknown option --fast"),
])
def test_wrong_usage_exits_2(site, arguments, words):
    assert words in site.ctl(*arguments, status=2).stderr


@counts_faults
def test_marked_regions_become_cases(site):
    run = site.json("run", "-r", 3, "--name", "job", "-e", "cycles,minor-faults", "--shell",
                    "--", f"{WORKLOAD} regions 500; {WORKLOAD} regions 500")
    whole, outer, inner = run["cases"]
    assert (outer["name"], inner["key"]) == ("job/outer", "job/outer/inner")
    assert (median(outer, "calls"), median(inner, "calls")) == (2, 6)
    assert median(inner, "minor-faults") == pytest.approx(3000, abs=10)
    assert median(inner, "cycles") < median(whole, "cycles")
    assert [sample["round"] for sample in kept(inner)] == [each["round"] for each in kept(whole)]
    assert re.search(r"^outer/inner +6 ", site.ctl("show", "last").stdout, re.M)


def test_regions_arrive_under_a_low_limit_on_descriptors(site):
    run = site.json(*ONCE, "--", WORKLOAD, "regions", 1,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)))
    assert len(run["cases"]) == 3


def test_garbage_in_place_of_regions_is_a_warning(site):
    run = site.json(*ONCE, "--", "bash", "-c", 'echo "{" >&$COUNTERS_REGIONS_FD')
    assert "regions-incomplete" in [warning["code"] for warning in run["warnings"]]


@needs_root
@counts_faults
@pytest.mark.parametrize("line", [None, "exec ./set-uid touch 20000", "./set-uid touch 20000; :"])
def test_a_set_uid_program_is_reported_not_under_counted(site, line):
    if os.statvfs(site.folder).f_flag & os.ST_NOSUID:
        pytest.skip("the temporary folder is mounted nosuid")
    program = shutil.copy(WORKLOAD, site.folder / "set-uid")
    os.chown(program, NOBODY, NOBODY)
    program.chmod(0o4755)
    command = ("sh", "-c", line) if line else (program, "touch", "20000")
    run = site.json("run", "-r", 3, "--", *command)
    assert "counters-lost" in [warning["code"] for warning in run["warnings"]]
    assert median(run["cases"][0], "page-faults") > 20000
    assert "median" not in run["cases"][0]["metrics"]["instructions"]


@needs_root
@counts_faults
def test_a_set_uid_program_is_noticed_beside_more_work_that_was_counted(site):
    program = shutil.copy(WORKLOAD, site.folder / "set-uid")
    line = f"{WORKLOAD} spin 300000000; ./set-uid spin 200000000; :"

    def warnings():
        return [each["code"] for each in site.json(*ONCE, "--shell", "--", line)["warnings"]]

    assert "counters-lost" not in warnings()
    os.chown(program, NOBODY, NOBODY)
    program.chmod(0o4755)
    assert "counters-lost" in warnings() or os.statvfs(site.folder).f_flag & os.ST_NOSUID


def test_an_unprivileged_user_can_measure(unprivileged):
    assert median(measure(unprivileged, "true"), "page-faults") > 10
