"""The commands around `run`, and wrong usage."""
import csv
import datetime
import io
import os
import resource

import pytest

from harness import ENDLESS, LONG, QUICK, SANITIZED, finish, until


@pytest.mark.parametrize("arguments, words", [
    ("run sum --variant avx3", "scalar, auto"),
    ("run sum --variant ,", "the list is empty"),
    ("run sum -e instrucions", "nearest: instructions"),
    ("run sum --size 12X", "16K"),
    ("run sum --size -1", "16K"),
    ("run sum --type u32 --size 1001", "1000 and 1004"),
    ("run sum --size 1000T", "resident memory"),
    ("run sum --threads 0", "at least 1"),
    ("run sum --threads 2 --size 100", "a cache line for each thread"),
    ("run sum --budget 2s --timeout 1s", "time out within its budget"),
    ("run sum -e cs,cs", "name each event once"),
    ("run sum -e software/config=2,name=throughput/", "name each event once"),
    ("run sum -e software/config=2,name=wall-time/", "a name of your own"),
    ("run sum --variant scalar -r 99999 -e "
     + ",".join(f"software/config=2,name={index:0200}/" for index in range(9)), "fewer repeats"),
    ("run sum --threads 4000", "4000 cores are needed"),
    ("run sum --cpu 8000", "choose from"),
    ("run sum --budget 5", "500ms"),
    ("run sum --timeout 30d", "at most 1d"),
    ("run sum --label " + "x" * 257, "at most 256 bytes"),
    ("run sum --format xml", "table, json, csv, markdown"),
    ("run sum --detach", "start countersd"),
    ("run sum --frobnicate", "--frobnicate"),
    ("run product", "there is sum"),
    ("list --state finished", "queued, running, done"),
    ("list --since 01/02/2026", "2026-01-31"),
    ("list --since 2026-02-30", "is not a time"),
    ("show last", "no runs yet"),
    ("show abc", "the store in use is"),
    ("", "Usage"),
])
def test_wrong_usage_exits_2_with_the_choices_and_stores_nothing(site, arguments, words):
    result = site.ctl(*arguments.split(), status=2)
    assert words in result.stderr and result.stdout == ""
    assert site.states() == {} and not site.state.exists()


def test_text_that_is_not_utf8_is_refused_in_printable_words(site):
    assert r"'a\xff' is not UTF-8" in site.ctl(*QUICK, "--label", b"a\xff", status=2).stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs the whole address space")
def test_a_size_past_the_address_space_limit_is_refused(site):
    result = site.ctl("run", "sum", "--size", "4G", "--fill", "zero", status=2, preexec_fn=lambda:
                      resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)))
    assert "ulimit -v" in result.stderr


def test_list_filters(either):
    old = either.json(*QUICK, "--label", "größe 1")["id"]
    new = either.json("run", "sum", "--variant", "auto,simd", "--type", "f64", "-r", 1)["id"]
    late = either.json(*LONG, "--timeout", "50ms", status=1)["id"]

    def listed(*options):
        return [run["id"] for run in either.json("list", *options)["runs"]]

    today = datetime.date.today()
    yesterday = today - datetime.timedelta(days=1)
    assert listed() == listed("--since", str(yesterday), "--until", str(today)) == [late, new, old]
    assert listed("--label", "größe 1") == [old]
    assert listed("--case", "auto/F64") == listed("--case", "simd") == [new]
    assert listed("--state", "failed,cancelled") == [late]
    assert listed("--until", "1h") == listed("--since", "2999-01-01T00:00:00Z") == []
    assert "there are more" in either.ctl("list", "--limit", 2, "--format", "csv").stderr
    first = either.json("list", "--limit", 2)
    assert listed("--page", first["next_page"]) == [old]
    assert f"{old[:12]}" in either.ctl("list").stdout.splitlines()[-1]


def test_a_stored_run_prints_in_every_format(either):
    run = either.json(*QUICK, "--label", "=1+1")
    assert either.json("show", run["id"][:8]) == either.json("wait", "last") == run
    rows = list(csv.DictReader(io.StringIO(either.ctl("show", "last", "--format", "csv").stdout)))
    assert (rows[0]["label"], rows[0]["metric"]) == ("'=1+1", "wall-time")
    assert float(rows[0]["median"]) == run["cases"][0]["metrics"]["wall-time"]["median"]
    assert "| scalar |" in either.ctl("--format", "markdown", "show", "last").stdout


def test_a_timeout_fails_the_run_and_ends_its_worker(either):
    run = either.json(*LONG, "--timeout", "300ms", status=1)
    assert (run["state"], run["error"]["code"]) == ("FAILED", "TIMEOUT")
    assert either.workers() == []
    assert "timed out after 300ms" in either.ctl("wait", "last", status=1).stderr


def test_a_run_is_cancelled_from_another_terminal_and_then_deleted(either):
    client = either.start(*ENDLESS)
    until(either.workers)
    waiting = either.start("wait", "last")
    assert [entry["state"] for entry in either.json("status")["queue"]] == ["RUNNING"]
    assert "cancel it first" in either.ctl("delete", "last", status=2).stderr
    assert either.json("cancel", "last")["state"] == "CANCELLED"
    assert either.workers() == []
    assert "CANCELLED" in finish(client, 1).stdout and "CANCELLED" in finish(waiting, 1).stdout
    either.ctl("delete", "last")
    done = either.json(*QUICK)["id"]
    assert "already ended" in either.ctl("cancel", done).stderr
    assert either.states() == {done: "DONE"}


def test_a_crashed_worker_fails_its_run_alone(either):
    client = either.start(*ENDLESS)
    os.kill(until(either.workers)[0], 9)
    assert "signal 9" in finish(client, 1).stderr
    assert either.json(*QUICK)["state"] == "DONE"


def test_events_says_what_can_be_counted(either):
    events = {event["name"]: event for event in either.json("events")["events"]}
    assert events["page-faults"]["source"] == "SOFTWARE"
    assert ("reason" in events["cycles"]) == (events["cycles"]["source"] == "UNAVAILABLE")
    names = [line.split()[0] for line in either.ctl("events", "OR-FAULTS").stdout.splitlines()]
    assert names == ["event", "minor-faults", "major-faults"]


def test_doctor_gives_a_remedy_for_every_problem(either):
    checks = {check["name"]: check for check in either.json("doctor")["checks"]}
    assert {"hardware counters", "tracing", "clock", "governor", "SMT", "load"} <= checks.keys()
    for check in checks.values():
        assert (check["outcome"] in ("LIMITED", "DISTURBING")) == ("remedy" in check), check
    assert max(map(len, either.ctl("doctor").stdout.splitlines())) <= 100


def test_verifying_holds_or_skips_each_check(either):
    checks = {check["name"]: check for check in either.json("doctor", "--verify")["checks"]}
    assert checks["page faults"]["outcome"] == "OK"
    counting, = (check for check in either.json("doctor")["checks"]
                 if check["name"] == "hardware counters")
    for name in ("read()", "child threads", "child process", "command"):
        assert checks[name]["outcome"] == ("OK" if counting["outcome"] == "OK" else "SKIPPED")
    text = either.ctl("doctor", "--verify").stdout
    assert " 0 failed, " in text and "perf_event_paranoid" in text
    assert max(map(len, text.splitlines())) <= 100


def test_an_event_of_the_msr_pmu_is_counted_in_the_same_execution(site):
    if site.json("events", "msr/tsc/").get("events", [{"reason": ""}])[0].get("reason") is not None:
        pytest.skip("this machine or user has no msr/tsc/")
    run = site.json("run", "-r", 3, "--warmup", 0, "--cores", 1, "-e", "msr/tsc/,cycles",
                    "--shell", "--", "echo >>executions")
    assert run["cases"][0]["metrics"]["msr/tsc/"]["median"] > 0
    executions = (site.folder / "executions").read_text().count("\n")
    assert executions == len(run["cases"][0]["samples"])


def test_output_that_cannot_be_written_is_an_error_and_the_run_is_kept(site):
    with open("/dev/full", "w") as full:
        assert "standard output" in site.ctl(*QUICK, stdout=full, status=1).stderr
    assert list(site.states().values()) == ["DONE"]


def test_a_named_socket_that_does_not_answer_is_an_error(site):
    assert "cannot reach" in site.ctl("list", "--socket", site.socket, status=1).stderr
    assert "1 to 107" in site.ctl("list", "--socket", "x" * 108, status=2).stderr


def test_the_users_daemon_is_found_without_being_named(site):
    site.socket = site.folder / "counters/countersd.sock"
    site.start_daemon()
    unnamed = {"COUNTERS_SOCKET": None, "XDG_RUNTIME_DIR": str(site.folder)}
    assert site.json("status", env=unnamed)["embedded"]
    unnamed["COUNTERS_STATE_DIR"] = None
    assert site.json("status", env=unnamed)["pid"] == site.daemon.pid


@pytest.mark.skipif(os.path.exists("/run/counters"), reason="this machine has a system daemon")
def test_with_nothing_set_up_the_store_is_under_the_home_folder(site):
    site.ctl(*QUICK, env={"COUNTERS_STATE_DIR": None})
    assert (site.folder / ".local/state/counters/runs.db").exists()


@pytest.mark.parametrize("command", [[], ["diff"], ["run"]])
def test_help_is_also_a_word(site, command):
    assert site.ctl("help", *command).stdout == site.ctl(*command, "--help").stdout != ""
