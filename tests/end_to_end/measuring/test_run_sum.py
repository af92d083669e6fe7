"""The main job."""
import os
import re
import signal
import subprocess

import pytest

from harness import BUILD, ENDLESS, QUICK, SANITIZED, finish, kept, median, until

COUNTED = {"cycles": {"HARDWARE", "SCALED", "ESTIMATED"},
           "instructions": {"HARDWARE", "SCALED", "TRACED"},
           "ipc": {"HARDWARE", "SCALED", "ESTIMATED"},
           "frequency": {"HARDWARE", "SCALED", "ESTIMATED"},
           "page-faults": {"SOFTWARE"}, "wall-time": {"SOFTWARE"}, "throughput": {"SOFTWARE"}}


def check_full_table(table):
    assert max(len(line) for line in table.splitlines()) <= 100
    assert re.search("time +throughput +speed-up +cycles +instructions +IPC +page faults +clock",
                     table)
    assert re.search(r"^scalar .* 1\.00x ", table, re.M)
    assert re.search(r"^(sse4|avx2|avx512|neon) .* GHz$", table, re.M)
    assert "n/a" not in table
    assert ("~" in table) == ("~ estimated" in table)


def test_the_default_table_is_full(either):
    result = either.ctl("run", "sum")
    check_full_table(result.stdout)
    assert either.ctl("show", "last").stdout == result.stdout


def test_the_default_table_is_full_without_privilege(unprivileged):
    check_full_table(unprivileged.ctl("run", "sum").stdout)


def test_every_figure_has_a_source_and_an_interval_and_every_sample_evidence(either):
    run = either.json("run", "sum", "-r", 7)
    assert run["state"] == "DONE"
    for case in run["cases"]:
        assert len(kept(case)) == 7 and len(case["cpus"]) == 1
        assert case["result"] == run["cases"][0]["result"]
        for name, sources in COUNTED.items():
            metric = case["metrics"][name]
            assert metric["source"] in sources
            assert metric["low"] <= metric["median"] <= metric["high"]
        assert median(case, "page-faults") == 0
        assert case["setup"]["page-faults"]["median"] >= 1
        for sample in case["samples"]:
            assert {"clock_before_hz", "clock_after_hz", "frequency_hz", "preemptions",
                    "migrations"} <= sample["evidence"].keys()
    assert median(run["cases"][-1], "instructions") < median(run["cases"][2], "instructions") / 8


def test_a_short_kernel_is_repeated_within_a_sample(site):
    case, = site.json("run", "sum", "--variant", "simd", "--size", 64, "-r", 3)["cases"]
    assert case["samples"][0]["calls"] > 1000


@pytest.mark.parametrize("kind, size, result", [
    ("u8", 1000, "232"), ("u32", 4004, "1001"), ("u64", 8, "1"), ("f32", "80M", "20971520"),
    ("f64", "8K", "1024")])
def test_every_variant_sums_ones_of_every_type(site, kind, size, result):
    run = site.json("run", "sum", "--type", kind, "--size", size, "--fill", "ones", "-r", 1)
    assert {case["result"] for case in run["cases"]} == {result}
    overflows = [case["overflows"] for case in run["cases"] if "overflows" in case]
    assert overflows == {"u8": ["3"], "u32": ["0"], "u64": ["0"]}.get(kind, [])


@pytest.mark.skipif(SANITIZED, reason="Valgrind cannot run a sanitized program")
@pytest.mark.parametrize("kind, size", [("u8", 1_000_003), ("u64", 799_992), ("f32", 1_234_564)])
def test_instructions_agree_with_valgrind(site, kind, size):
    compared = 0
    for case in site.json("run", "sum", "--type", kind, "--size", size, "-r", 3,
                          "-e", "instructions:u")["cases"]:
        counted = subprocess.run(
            ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null",
             "--toggle-collect=*::sum_*", BUILD / "test-bin/sum-once", kind,
             case["parameters"]["variant"], str(size)], capture_output=True, text=True)
        if counted.returncode == 3:
            continue
        expected = int(re.search(r"Collected : (\d+)", counted.stderr)[1])
        assert median(case, "instructions:u") == pytest.approx(expected, rel=0.001), case["name"]
        compared += 1
    assert compared >= 4


def test_threads_are_all_counted(site, two_cores):
    options = ("sum", "--variant", "checked", "--size", 3_000_001, "-r", 3)
    one, = site.json("run", *options)["cases"]
    two, = site.json("run", *options, "--threads", 2)["cases"]
    assert len(two["cpus"]) == 2 and one["key"] != two["key"]
    assert (two["result"], two["overflows"]) == (one["result"], one["overflows"])
    assert median(two, "instructions") == pytest.approx(median(one, "instructions"), rel=0.01)
    untouched, = site.json("run", *options, "--threads", 2, "--fill", "zero")["cases"]
    assert median(untouched, "page-faults") == -(-3_000_001 // os.sysconf("SC_PAGESIZE"))


def test_ten_untouched_gigabytes_fault_in_every_sample_and_take_no_memory(site):
    size = 1_000_000_000 if SANITIZED else 10_000_000_000
    client = site.start("run", "sum", "--variant", "simd", "--size", size, "--fill", "zero",
                        "-r", 2, "--label", "large", stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(client.pid, 0)
    assert status == 0
    assert SANITIZED or usage.ru_maxrss < 100 * 1024
    case, = site.json("show", "last")["cases"]
    assert case["name"].endswith(f"/{size}")
    for sample in case["samples"]:
        assert sample["values"]["page-faults"] == pytest.approx(
            size / os.sysconf("SC_PAGESIZE"), rel=0.001)


def test_one_missing_event_costs_no_other(site):
    case, = site.json(*QUICK, "-e", "cpu_atom/event=0x3c/,cs", "-e", "faults")["cases"]
    assert median(case, "faults") == 0 and median(case, "cs") >= 0
    missing = case["metrics"]["cpu_atom/event=0x3c/"]
    assert ("median" in missing) != bool(missing.get("reason"))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_cancels_and_leaves_no_worker(either, how):
    client = either.start(*ENDLESS)
    until(either.workers)
    client.send_signal(how)
    assert "CANCELLED" in finish(client, -how).stdout
    assert either.workers() == []
    assert list(either.states().values()) == ["CANCELLED"]


def test_a_long_run_shows_progress_on_standard_error(site):
    client = site.start(*ENDLESS)
    assert any(re.fullmatch(r" ?\d+% sampling sum/scalar/u8/256K, round \d+ \(\d+ s\)\n",
                            client.stderr.readline()) for _ in range(6))


def test_a_terminal_gets_a_bar_and_colour_unless_that_is_declined(site):
    def seen(*arguments, **variables):
        reading, writing = os.openpty()
        site.ctl(*arguments, status=None, stderr=writing, env={"TERM": "xterm", **variables})
        os.close(writing)
        with open(reading, "rb", buffering=0) as terminal:
            return terminal.read(4096).decode()

    assert re.search(r"\r\[#*\.*\] +\d+%", seen("run", "sum", "--budget", "2s"))
    assert "\x1b[" in seen("show", "ffff")
    assert "\x1b[" not in seen("show", "ffff", NO_COLOR="1")


def test_a_busy_process_on_the_core_shows_in_the_evidence_and_fails_a_strict_run(site):
    cpu = max(os.sched_getaffinity(0))
    os.sched_setaffinity(site.spawn("sh", "-c", "while :; do :; done").pid, {cpu})
    options = ("sum", "--variant", "scalar", "--cpu", cpu, "-r", 200)
    run = site.json("run", *options)
    case, = run["cases"]
    preempted = [sample for sample in case["samples"]
                 if sample.get("set_aside", "").startswith("preemption")]
    assert preempted and all(sample["evidence"]["preemptions"] > 0 for sample in preempted)
    assert len(kept(case)) == 200 < len(case["samples"]) <= 300
    assert "shared-core" in [warning["code"] for warning in run["warnings"]]
    strict = site.json("run", *options, "--strict", status=1)
    assert (strict["state"], strict["error"]["code"]) == ("FAILED", "UNSTEADY")
