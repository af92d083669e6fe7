"""Counts from the translator, asked for and not. tests/translator/ shows that they are right."""
import re

import pytest

from harness import BUILD, SANITIZED, SOURCE, WORKLOAD, finish, median, needs_translator

pytestmark = needs_translator
FAMILY = str(BUILD / "test-bin/family")
WORD = 2_000_000
ONCE = ("--simulate", "-r", 1)
# The translator switches address randomisation off, which a process can see.
IS_TRANSLATED = "grep -q 40000 /proc/self/personality"


@pytest.fixture
def without_pmu(site):
    if "median" in metrics(site, "--no-simulate", "-r", 1, "--", "true")["instructions"]:
        pytest.skip("this machine counts instructions itself")
    return site


def metrics(site, *arguments, **options):
    return site.json("run", *arguments, **options)["cases"][0]["metrics"]


def compile_c(site, name, text, *flags):
    (site.folder / f"{name}.c").write_text(text)
    finish(site.spawn("cc", "-O1", f"{name}.c", "-o", name, *flags))
    return f"./{name}"


def test_a_short_command_is_counted_unasked(without_pmu):
    found = metrics(without_pmu, "--budget", "0.1s", "--", FAMILY, "x")
    for name in ("instructions", "branches", "allocations", "max-stack"):
        assert (found[name]["source"], found[name]["tool"]) == ("SIMULATED", "translator")
        assert found[name]["exact"]
    assert WORD < found["instructions"]["median"] < WORD + 400_000
    assert found["max-stack"]["unit"] == "bytes"
    assert (found["ipc"]["source"], found["ipc"]["scope"]) == ("ESTIMATED", "ALL")
    shown = without_pmu.ctl("show", "last").stdout
    assert re.search(r"^instructions +†2,", shown, re.M) and "IPC: a lower bound" in shown


def test_the_passes_come_between_the_warm_up_and_the_samples(without_pmu):
    log = f"if {IS_TRANSLATED}; then printf t; else printf n; fi >>log"
    metrics(without_pmu, "-r", 3, "--cores", 1, "--shell", "--", log)
    assert re.fullmatch("nt+nnn+", (without_pmu.folder / "log").read_text())


@pytest.mark.parametrize("options, pause, says", [
    (["-r", 1], 0, "executed only once"),
    (["-r", 2], 2.1, "too long"),
    (["-r", 2, "--no-simulate"], 0, None),
])
def test_what_is_not_counted_unasked(without_pmu, options, pause, says):
    shown = without_pmu.ctl("run", *options, "--shell", "--",
                            f"sleep {pause}; if {IS_TRANSLATED}; then touch seen; fi").stdout
    assert not (without_pmu.folder / "seen").exists()
    assert says in " ".join(shown.split()) if says else "simulate" not in shown


def test_a_comparison_tells_more_instructions_from_slower_ones(without_pmu):
    def program(name, turns, body):
        return compile_c(without_pmu, name,
                         f"int main(void) {{ for (long n = 0, x = 1; n < {turns}; ++n) "
                         f'__asm__ volatile(".rept 16; {body}; .endr" : "+r"(x)); }}')

    base = program("base", 2_000_000, "add %0, %0")
    for other, cause in ((program("more", 6_000_000, "add %0, %0"), "instructions"),
                         (program("slow", 2_000_000, "imul %0, %0"), "cycles per instruction")):
        time, = (row for row in without_pmu.json("compare", base, other)["rows"] if row["decides"])
        assert time["causes"][0]["factor"] == cause


def test_too_few_passes_give_a_ratio_but_no_verdict(without_pmu):
    rows = without_pmu.json("compare", "-r", 2, f"{FAMILY} x", f"{FAMILY} x x")["rows"]
    by_metric = {row["metric"]: row for row in rows}
    for row in (by_metric["instructions"], by_metric["ipc"]):
        assert row["verdict"] == "INCONCLUSIVE" and "too few passes" in row["reason"]
    assert by_metric["instructions"]["ratio"] > 1.5


@pytest.mark.parametrize("metric, difference", [("allocations", 100), ("max-stack", 100 * 1024)])
def test_the_other_counts_decide_without_being_asked_for(site, metric, difference):
    finish(site.spawn("cc", "-O1", "-fno-builtin", "-pthread", "-o", "known",
                      SOURCE / "tests/translator/programs/known.c"))
    kind = {"allocations": "allocate", "max-stack": "recurse"}[metric]
    result = site.json("compare", "--metric", metric, "--fail-above", "1%", "-r", 1,
                       f"./known {kind} 100", f"./known {kind} 200", status=3)
    row, = (row for row in result["rows"] if row["decides"])
    assert row["new"] - row["base"] == difference * (6 if metric == "allocations" else 1)
    refused = site.ctl("compare", "--metric", metric, "--no-simulate", "true", "true", status=2)
    assert "does not go with" in refused.stderr


@pytest.mark.parametrize("words, work, programs", [
    ("x fork x fork x", 5, 1), ("spawn vfork thread", 4, 3), ("rawfork", 1, 1),
    ("rawexec x", 2, 2), ("term", 2, 1)])
def test_work_around_forks_and_execs_counts_once(site, words, work, programs):
    count = metrics(site, *ONCE, "--", FAMILY, *words.split())["instructions"]
    assert count["tool"] == "translator"
    assert 50_000 < (count["median"] - work * WORD) / programs < 400_000


def test_a_pass_that_ends_otherwise_gives_a_reason_and_spares_the_run(without_pmu):
    shown = without_pmu.ctl("run", "-r", 3, "--shell", "--", f"! {IS_TRANSLATED}")
    assert "under the translator it exited with status 1" in " ".join(shown.stdout.split())


def test_a_pass_that_skips_the_work_gives_no_count(site):
    work = f"{IS_TRANSLATED} || head -c 300000000 /dev/zero | sha1sum"
    assert "other work" in metrics(site, *ONCE, "--shell", "--", work)["instructions"]["reason"]


def test_a_pass_that_hangs_is_ended_within_the_timeout(without_pmu):
    found = metrics(without_pmu, "-r", 3, "--timeout", "8s", "--shell", "--",
                    f"if {IS_TRANSLATED}; then sleep 600; fi")
    assert "had not ended" in found["instructions"]["reason"] and "median" in found["wall-time"]


def test_valgrind_takes_over_for_all_sides(site):
    tracer = compile_c(site, "tracer", "#include <sys/ptrace.h>\n"
                       "int main(void) { ptrace(PTRACE_CONT, 0, 0, 0); }")
    site.ctl("compare", *ONCE, "true", tracer)
    cases = site.json("show", "last")["cases"]
    assert [case["metrics"]["instructions"]["tool"] for case in cases] == ["valgrind"] * 2
    assert all(median(case, "instructions") > 0 for case in cases)


def test_two_tools_counts_are_never_compared(site):
    runs = [site.json("run", *ONCE, "--name", "one", "--", "true",
                      env={"COUNTERS_SIMULATOR": tool})["id"] for tool in ("valgrind", None)]
    result = site.json("diff", *runs, "--metric", "instructions", "--fail-above", "50%", status=4)
    row, = (row for row in result["rows"] if row["decides"])
    assert row["verdict"] == "INCOMPARABLE" and "two tools" in row["reason"]
    shown = site.ctl("diff", *runs, "--metric", "instructions").stdout
    assert re.search(r"‡[\d,]+ +†[\d,]+", shown)
    history = site.json("history", "one", "--metric", "instructions")
    assert sorted(series["tool"] for series in history["series"]) == ["translator", "valgrind"]


LIBRARY_USER = """
#include <stdio.h>
#include <counters/counters.h>
#define WORK(n) __asm__ volatile(".rept " #n "; nop; .endr")
int main(void) {
  for (int turn = 0; turn < 100; ++turn) {
    counters_region_begin("outer");
    WORK(1000);
    counters_region_begin("an inner region with a long name");
    WORK(300);
    counters_region_end("an inner region with a long name");
    counters_region_end("outer");
  }
}
"""


@pytest.mark.skipif(SANITIZED, reason="the sanitizers add instructions of their own")
def test_regions_are_counted_without_the_library(site):
    program = compile_c(site, "regions", LIBRARY_USER, f"-I{SOURCE}/libcounters/include",
                        f"-L{BUILD}/libcounters", f"-Wl,-rpath,{BUILD}/libcounters,-z,now",
                        "-lcounters")
    _, outer, inner = site.json("run", *ONCE, "--", program)["cases"]
    assert outer["metrics"]["instructions"]["tool"] == "translator"
    # What is left is the program's own work of making the calls.
    assert median(inner, "instructions") / 100 == pytest.approx(300, abs=10)
    assert median(outer, "instructions") / 100 == pytest.approx(1300, abs=30)


@pytest.mark.skipif(SANITIZED, reason="a leak check uses ptrace")
def test_regions_are_counted_unasked(without_pmu):
    cases = without_pmu.json("run", "-r", 3, "--", WORKLOAD, "regions", 1000)["cases"]
    assert median(cases[0], "instructions") > median(cases[1], "instructions") > 9000


@pytest.mark.skipif(SANITIZED, reason="the sanitizers add instructions of their own")
def test_groups_and_google_benchmark_get_their_instructions(site):
    (site.folder / "bench.cpp").write_text("""
        #include <counters/benchmark.hpp>
        #include <iostream>
        #define WORK asm volatile(".rept 500; nop; .endr")
        static void nops(benchmark::State& state) { for (auto _ : counters::counted(state)) WORK; }
        BENCHMARK(nops)->Iterations(1000);
        int main() {
          counters::Group group("instructions");
          group.start(); WORK; group.stop();
          std::cout << "group=" << group.reading().value("instructions").value_or(-1) << "\\n";
          benchmark::RunSpecifiedBenchmarks();
        }""")
    finish(site.spawn("c++", "-std=c++20", "-O2", "bench.cpp", "-o", "bench", "-lbenchmark",
                      f"-I{SOURCE}/libcounters/include", f"-L{BUILD}/libcounters", "-lcounters",
                      f"-Wl,-rpath,{BUILD}/libcounters,-z,now"))
    shown = site.ctl("run", *ONCE, "--show-output", "--", "./bench")
    text = shown.stdout + shown.stderr
    assert float(re.findall(r"group=(\S+)", text)[-1]) == pytest.approx(500, abs=5)
    per_iteration = re.findall(r"instructions\(simulated\)=(\S+)", text)[-1]
    assert float(per_iteration) == pytest.approx(502, abs=3)


def test_it_needs_no_privilege(unprivileged):
    found = metrics(unprivileged, *ONCE, "--shell", "--", "true | cat")
    assert found["instructions"]["tool"] == "translator"
