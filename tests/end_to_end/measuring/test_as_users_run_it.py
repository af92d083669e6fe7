"""Cores, output, set-ups and secrets: a command runs as it would for its user, and no worse."""
import json
import os
import resource
import signal
import sys

import pytest

from harness import ENDLESS, QUICK, SANITIZED, WORKLOAD, finish, until

SELF_SIZING = (WORKLOAD, "share", 100_000_000)
CPUS = "grep Cpus_allowed_list /proc/self/status >>cpus"


def cores_of(run):
    return [len(case["cpus"]) for case in run["cases"]]


def write_suite(site, *benchmarks):
    (site.folder / "suite.toml").write_text("".join(
        "[[benchmark]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in each.items())
        for each in benchmarks))
    return "--suite", "suite.toml"


@pytest.mark.parametrize("command", [
    (WORKLOAD, "thread", 1), SELF_SIZING,
    ("sh", "-c", f"{WORKLOAD} spin 50000000 | {WORKLOAD} spin 50000000"),
    ("sh", "-c", f"{WORKLOAD} helper 50000000; true")])
def test_a_command_that_would_use_several_cores_gets_them(either, two_cores, command):
    run = either.json("run", "-r", 2, "--", *command)
    assert cores_of(run)[0] == run["spec"]["placement"]["cores"] > 1
    assert cores_of(either.json("run", "-r", 2, "--cores", 1, "--", *command)) == [1]


def test_a_sequential_script_is_pinned_to_one_core(site, two_cores):
    run = site.json("run", "-r", 3, "--shell", "--", f"{WORKLOAD} spin 50000000; sleep .02; {CPUS}")
    assert cores_of(run) == [1]
    measured = (site.folder / "cpus").read_text().split()[3::2]
    assert set(measured) == {str(run["cases"][0]["cpus"][0])}


def test_sequential_commands_go_side_by_side_and_a_parallel_one_waits(either, two_cores):
    holder = either.start(*ENDLESS)
    until(either.workers)
    assert cores_of(either.json("run", "-r", 2, "--", WORKLOAD, "spin", 1000)) == [1]
    parallel = either.start("run", "--json", "-r", 2, "--", *SELF_SIZING)
    assert any("queued" in line for line in parallel.stderr)
    holder.send_signal(signal.SIGINT)
    assert cores_of(json.loads(finish(parallel).stdout))[0] > 1


def test_a_run_that_waits_for_more_cores_can_be_cancelled(served, two_cores):
    served.ctl(*ENDLESS, "--detach")
    for detach in ((), ("--detach",)):
        client = served.start("run", *detach, "--", WORKLOAD, "thread", 1)
        until(lambda: [each for each in served.json("status")["queue"]
                       if each["state"] == "QUEUED" and each["cores"] > 1])
        assert served.json("cancel", "last")["state"] == "CANCELLED"
        finish(client, None)


def test_all_sides_get_the_same_cores_and_each_history_stays_one_series(served, two_cores):
    single, parallel = f"{WORKLOAD} spin 1000", f"{WORKLOAD} thread 1"
    for _ in range(2):
        served.ctl("run", "-r", 2, "--name", "single", "--", single)
        run = served.ctl("compare", "--detach", "-r", 2, "--name", "single", "--name", "parallel",
                         single, parallel).stdout.strip()
        first, second = served.json("wait", run)["cases"]
        assert first["cpus"] == second["cpus"] and len(first["cpus"]) > 1
    assert [len(each["points"]) for each in served.json("history", "single")["series"]] == [4]


def test_each_benchmark_of_a_suite_gets_what_it_uses(site, two_cores):
    commands = ("spin 1", "thread 1", "spin 2")
    run = site.json("run", "-r", 2, *write_suite(
        site, *({"name": each, "command": f"{WORKLOAD} {each}"} for each in commands)))
    assert [cores > 1 for cores in cores_of(run)] == [False, True, False]


def test_a_program_that_is_parallel_only_sometimes_keeps_its_cores(site, two_cores):
    line = f"if [ -d threads ]; then exec {WORKLOAD} thread 1; fi"
    (site.folder / "threads").mkdir()
    assert cores_of(site.json("run", "-r", 2, "--shell", "--", line))[0] > 1
    (site.folder / "threads").rmdir()
    assert cores_of(site.json("run", "-r", 2, "--shell", "--", line))[0] > 1


def test_without_a_warm_up_the_very_first_execution_is_measured(site, two_cores):
    once = f"[ -e done ] || {{ {WORKLOAD} helper 50000000 nap 200000; touch done; }}"
    case, = site.json("run", "-r", 1, "--warmup", 0, "--shell", "--",
                      f"{once} | {once.replace('done', 'too')}")["cases"]
    assert len(case["cpus"]) > 1 and case["samples"][0]["values"]["wall-time"] > 200e6


def test_no_run_comes_between_an_exclusive_set_up_and_its_samples(served, two_cores):
    suite = write_suite(served, {
        "name": "own", "shell": True, "setup": "sleep .2; echo {n} >work",
        "command": f"[ $(cat work) = {{n}} ] && exec {WORKLOAD} thread 1"})
    runs = [served.ctl("run", "--detach", "--exclusive", "-r", 2, "--set", f"n={n}", *suite)
            for n in range(3)]
    for run in runs:
        assert cores_of(served.json("wait", run.stdout.strip()))[0] > 1


def test_a_busy_machine_makes_no_script_parallel(site, two_cores):
    for _ in range(3):
        site.spawn("sh", "-c", "while :; do :; done")
    script = "for i in {1..40}; do x=$(basename $i); done"
    for name in "abcde":
        run = site.json("run", "-r", 1, "--name", name, "--", "bash", "-c", script)
        assert cores_of(run) == [1]


def test_its_own_threads_and_sleeps_do_not_count_as_lost_time(site):
    run = site.json("run", "--cores", 1, "-r", 15, "--", WORKLOAD, "helper", 20_000_000,
                    "nap", 9000)
    shares = sorted(each["evidence"]["off_cpu_share"] for each in run["cases"][0]["samples"])
    assert shares[0] < 0.1, "its sleep alone would be 15% or more; a busy machine adds a little"


def test_output_goes_to_a_pipe_unless_another_place_is_chosen(site):
    def target(*options):
        site.ctl("run", "-r", 1, *options, "--shell", "--",
                 "x=$(readlink /proc/$$/fd/1); echo $x >target; head -c 50000000 /dev/zero")
        return (site.folder / "target").read_text().strip()

    assert target().startswith("pipe:") and target("--output", "null") == "/dev/null"
    assert target("--output", "out") == str(site.folder / "out")
    assert (site.folder / "out").stat().st_size == 50_000_000
    assert len(site.json("history", "readlink")["series"]) == 3
    assert "would replace the input" in site.ctl(
        "run", "--input", "out", "--output", "./out", "--", "cat", status=1).stderr
    assert (site.folder / "out").stat().st_size == 50_000_000


def test_a_side_that_writes_only_errors_gets_no_verdict(site):
    result = site.ctl("compare", "--shell", "--fail-above", "5%", "seq 9 | sort",
                      "seq 9 | srot | cat", status=4)
    assert "wrote errors and no output" in " ".join(result.stdout.split())
    site.ctl("compare", "--shell", "--fail-above", "5%", "sleep .05 | wc", "slep .05 | wc",
             status=4)


def test_sides_that_end_differently_get_no_verdict(site):
    options = ("--ignore-failure", "--fail-above", "5%")
    comparison = site.json("compare", *options, "sleep .01", "false", status=4)
    assert comparison["verdict"] == "INCOMPARABLE"
    first, second = (site.json("run", "--ignore-failure", "--name", "x", "-r", 5, "--", *command)
                     for command in (("sleep", ".01"), ("false",)))
    assert "end differently" in site.json("diff", first["id"], second["id"])["rows"][0]["reason"]
    assert [each["parameters"] for each in site.json("history", "x")["series"]] == [
        {}, {"exit": "1"}]


def test_another_input_is_another_case_and_diff_names_what_else_differs(site):
    for name in ("small", "big"):
        (site.folder / name).write_text(name)
        site.ctl("run", "-r", 1, "--input", name, "--", "cat")
    assert "cat < big" in site.ctl("history", "cat", status=2).stderr
    for label, prepare in (("a", "true"), ("b", "sync")):
        site.ctl("run", "-r", 1, "--label", label, "--prepare", prepare, "--env", f"MODE={label}",
                 "--env", "SAME=1", "--", "true")
    warnings = site.ctl("diff", "a", "b").stderr
    assert "--prepare: true, then sync" in warnings
    assert "variable MODE" in warnings and "SAME" not in warnings


def test_the_fingerprint_follows_the_program_and_the_files_that_it_names(site):
    def fingerprint(script, data):
        (site.folder / "script").write_text(script)
        (site.folder / "data").write_text(data)
        run = site.json("run", "-r", 1, "--", "sh", "script", "--in=data")
        return run["cases"][0]["conditions"]["fingerprint"]

    prints = [fingerprint(*each) for each in ((":", "1"), (":", "1"), ("true", "1"), (":", "2"))]
    assert prints[0] == prints[1] and len(set(prints)) == 3


def test_no_value_of_the_environment_is_stored(either):
    failing = ("--shell", "--", 'set -x; test "$GIVEN$INHERITED" = no')
    environment = {"INHERITED": "s3cr3t-two"}
    shown = either.ctl("run", "--env", "GIVEN=s3cr3t-one", *failing, env=environment, status=1)
    assert "test $GIVEN$INHERITED = no" in shown.stderr
    either.ctl("matrix", "--shell", "--set", "a=1,2", "--build",
               '[ {a} = 1 ] && cp /bin/true {out} || { echo "$INHERITED"; false; }', "{out}",
               env=environment)
    assert "$INHERITED" in either.ctl("show", "last").stdout
    assert "s3cr3t" not in either.ctl("export").stdout
    assert not any(b"s3cr3t" in file.read_bytes() for file in either.state.iterdir())


SERVER = """
import os, socket
listener = socket.socket(socket.AF_UNIX)
listener.bind("server")
listener.listen()
if os.fork():
    os._exit(0)
while True:
    listener.accept()[0].close()
"""
CLIENT = "import socket; socket.socket(socket.AF_UNIX).connect('server')"


def test_a_server_lives_from_the_set_up_through_the_clean_up(site):
    client = [sys.executable, "-c", CLIENT]
    run = site.json("run", "-r", 3, *write_suite(
        site, {"name": "served", "setup": [sys.executable, "-c", SERVER], "command": client,
               "cleanup": [sys.executable, "-c", CLIENT + "; open('cleaned', 'x')"]},
        {"name": "later", "command": client}), status=1)
    assert ["failure" in case for case in run["cases"]] == [False, True]
    assert (site.folder / "cleaned").exists()
    assert not {"processes-left", "cleanup-failed"} & {each["code"] for each in run["warnings"]}


def test_the_clean_up_follows_a_failure_and_a_timeout_and_costs_no_figures(site):
    cleanup = ("--shell", "--cleanup", "echo >>cleaned")
    site.ctl("run", *cleanup, "--", "false", status=1)
    site.ctl("run", *cleanup, "--timeout", "1s", "--", "sleep 9", status=1)
    site.ctl("compare", *cleanup, "-r", 2, "true", ":")
    assert (site.folder / "cleaned").read_text() == "\n" * 3
    result = site.ctl("run", "--cleanup", "false", "-r", 2, "--", "true")
    assert "the clean-up false exited" in result.stderr and "median" in result.stdout


@pytest.mark.parametrize("ending", ["cancel", "timeout", "stop"])
def test_a_detached_suite_that_is_cut_short_keeps_what_had_ended(served, ending):
    limit = ("--timeout", "4s") if ending == "timeout" else ()
    run = served.ctl("run", "--detach", "-r", 2, *limit, *write_suite(
        served, {"name": "quick", "command": "true"},
        {"name": "endless", "command": "sleep 600"})).stdout.strip()
    until(lambda: served.descendants("sleep"))
    if ending == "cancel":
        served.ctl("cancel", run)
    if ending == "stop":
        served.stop_daemon()
    assert [case["name"] for case in served.json("wait", run, status=1)["cases"]
            if case["metrics"]] == ["quick"]


def test_a_detached_run_that_is_cancelled_is_cleaned_up(served):
    served.ctl("run", "--detach", "--cleanup", "touch cleaned", "--", "sleep", 600)
    until(lambda: served.descendants("sleep"))
    assert served.json("cancel", "last")["state"] == "CANCELLED"
    assert (served.folder / "cleaned").exists() and not served.descendants("sleep")


def test_a_name_without_figures_offers_the_names_that_have_some(site):
    site.ctl("run", "--name", "gz", "--", "false", status=1)
    site.ctl("run", "-r", 1, "--set", "l=1,2",
             *write_suite(site, {"name": "gz", "command": "true {l}"}))
    assert '"gz [l=1]", "gz [l=2]"' in site.ctl("history", "gz", status=2).stderr


def test_an_alias_of_an_event_holds_in_regions(site):
    run = site.json("run", "-r", 2, "-e", "cpu-cycles,instructions", "--", WORKLOAD, "regions", 99)
    for case in run["cases"]:
        assert "ipc" in case["metrics"] and "median" in case["metrics"]["cpu-cycles"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need descriptors of their own")
@pytest.mark.parametrize("limit", range(8, 26, 2))
def test_running_out_of_descriptors_is_said(site, limit):
    result = site.ctl("run", "-r", 1, "--", "true", status=None, preexec_fn=lambda: (
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))))
    assert result.returncode == 0 or "Too many open files" in result.stderr


def test_a_wait_for_a_core_names_its_holder(site):
    cpu = ("--cpu", max(os.sched_getaffinity(0)))
    holder = site.start(*ENDLESS, *cpu)
    until(site.workers)
    holder.send_signal(signal.SIGSTOP)
    waiting = site.start(*QUICK, *cpu)
    line = next(line for line in waiting.stderr if "held by" in line)
    assert f"counterctl (process {holder.pid}, started 2" in line and "now stopped" in line


def test_a_name_cannot_reverse_the_text_around_it(site):
    site.ctl("run", "-r", 1, "--name", "a\u202eb", "--label", "c\u2066d", "--", "true")
    for arguments in (("show", "last"), ("list",), ("history", "b")):
        for form in ("table", "csv", "markdown"):
            assert not {"\u202e", "\u2066"} & set(site.ctl(*arguments, "--format", form).stdout)
