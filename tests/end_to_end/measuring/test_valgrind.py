"""Instruction counts from Valgrind."""
import platform
import re

import pytest

from harness import BUILD, WORKLOAD, SANITIZED, finish, median

FAMILY = str(BUILD / "test-bin/family")
WORD = 2_000_000
ONCE = ("--simulate", "-r", 1, "--warmup", 0)


@pytest.fixture(autouse=True)
def choose_valgrind(site):
    site.environment["COUNTERS_SIMULATOR"] = "valgrind"


def simulated(site, *command, **options):
    return site.json("run", *ONCE, "--", *command, **options)["cases"][0]["metrics"]["instructions"]


def test_one_process_counts_as_under_cachegrind_and_repeats(site):
    # By default Cachegrind also counts instructions that a branch skips, so real code needs this.
    exact = ["--vex-guest-chase=no"]
    for options, command in (([], ["true"]), ([], [FAMILY, "x"]), (exact, ["sort", __file__])):
        metric = simulated(site, *command)
        peer = site.spawn("valgrind", "--tool=cachegrind", "--cache-sim=no", *options, *command)
        errors = finish(peer).stderr
        expected = int(re.search(r"I +refs: +([\d,]+)", errors)[1].replace(",", ""))
        assert (metric["source"], metric["scope"]) == ("SIMULATED", "USER")
        assert metric["tool"] == "valgrind"
        assert metric["median"] == pytest.approx(expected, rel=0.001, abs=2000)
        assert metric["passes"] == [metric["median"]] * 5 and metric["exact"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="x86 only")
def test_instructions_that_a_branch_skips_are_not_counted(site):
    (site.folder / "skip.s").write_text("""
        .globl _start
        _start: mov $10000, %ecx
        1: test $1, %ecx; je 2f; cmp $5, %ecx; je 2f; inc %edx
        2: dec %ecx; jne 1b
        mov $60, %eax; xor %edi, %edi; syscall
        """)
    finish(site.spawn("cc", "-nostdlib", "-static", "skip.s", "-o", "skip"))
    assert simulated(site, "./skip")["median"] == pytest.approx(5000 * 4 + 5000 * 7, abs=5)


@pytest.mark.parametrize("words, work, programs", [
    ("x fork x fork x", 5, 1),
    ("exec exec x", 3, 3),
    ("spawn vfork thread", 4, 3),
    ("term", 2, 1),
])
def test_work_around_forks_and_execs_counts_once(site, words, work, programs):
    count = simulated(site, FAMILY, *words.split())["median"]
    start_up = (count - work * WORD) / programs
    assert 50_000 < start_up < 400_000


@pytest.mark.parametrize("word, reason", [
    ("rawfork", "would count twice"),
    ("rawexec", "work is lost"),
    ("kill", "was killed"),
    ("leave", "outlived"),
    pytest.param("avx512", "cannot run AVX-512",
                 marks=pytest.mark.skipif(platform.machine() != "x86_64", reason="x86 only")),
])
def test_a_count_that_would_be_wrong_is_absent(site, word, reason):
    metric = simulated(site, FAMILY, word, "x")
    assert "median" not in metric and reason in metric["reason"]


def test_a_program_that_varies_shows_its_spread(site):
    metric = simulated(site, FAMILY, "vary")
    assert metric["low"] < metric["median"] < metric["high"] and len(metric["passes"]) == 8
    assert "spread over" in site.ctl("show", "last").stdout


def test_without_valgrind_the_times_stand_and_no_gate_passes(site):
    result = site.ctl("compare", *ONCE, "--metric", "instructions", "--fail-above", "1%", FAMILY,
                      FAMILY, env={"PATH": str(site.folder)}, status=4)
    assert "Valgrind is not in PATH" in result.stderr
    assert re.search(r"^time +[\d.]+ [mu]s", result.stdout, re.M)


def test_a_gate_of_half_a_percent_and_a_diff_need_no_repeats(site):
    odd = site.folder / "50% a b"
    odd.mkdir()
    base = f"{FAMILY} exec"
    options = (*ONCE, "--metric", "instructions", "--fail-above", "0.5%")
    result = site.json("compare", *options, base + " x", base + " more",
                       env={"TMPDIR": str(odd)}, status=3)
    row, = (row for row in result["rows"] if row["decides"])
    assert row["verdict"] == "WORSE" and row["ratio"] < 1.01
    assert row["new"] - row["base"] == pytest.approx(30_000, abs=500)
    assert list(odd.iterdir()) == []
    assert "another path" in site.ctl("show", "last").stdout.replace("\n", " ")
    run = site.json("show", "last")
    assert all("instructions" not in sample["values"] for sample in run["cases"][0]["samples"])
    site.ctl("diff", "last", "last", "--metric", "instructions", "--fail-above", "0.5%")


@pytest.mark.skipif(SANITIZED, reason="Valgrind cannot run a program with AddressSanitizer")
def test_regions_get_their_own_counts(served):
    run = served.ctl("run", *ONCE, "--detach", "--", WORKLOAD, "spin", 99999, "regions", 1000)
    whole, outer, inner = (median(case, "instructions")
                           for case in served.json("wait", run.stdout.strip())["cases"])
    per_page = inner / 3000
    assert 3 <= per_page <= 12 and inner < outer < inner + 50_000 < whole


def test_the_sums_refuse_it(site):
    assert "is for commands" in site.ctl("run", "sum", "--simulate", status=2).stderr


@pytest.mark.parametrize("command, reason", [
    ('test -z "$LD_PRELOAD"', "exited with status 1"),
    ('test -z "$LD_PRELOAD" || echo broken >&2', "wrote: broken"),
    ("./sanitized 2>/dev/null; true", "sanitizer"),
])
def test_a_command_that_fails_only_under_valgrind_has_no_count(site, command, reason):
    (site.folder / "main.c").write_text("int main(void) { return 0; }")
    finish(site.spawn("cc", "-fsanitize=address", "main.c", "-o", "sanitized"))
    run = site.json("run", *ONCE, "--ignore-failure", "--shell", "--", command)
    assert reason in run["cases"][0]["metrics"]["instructions"]["reason"]


def test_a_timeout_during_the_simulation_keeps_the_times(site):
    run = site.json("run", *ONCE, "--timeout", "3s", "--shell", "--",
                    'test -z "$LD_PRELOAD" || sleep 600', status=1)
    assert run["error"]["code"] == "TIMEOUT" and median(run["cases"][0], "wall-time") > 0


def test_explain_names_each_program_that_takes_turns_in_one_file(site):
    profile = site.json("explain", "--simulate", "--limit", 1000, "--prepare", "cp /bin/true p",
                        "--prepare", f"cp {FAMILY} p", "./p", "./p")
    own = {row["name"]: [cost["value"] > 0 for cost in row["costs"]]
           for row in profile["functions"] if any("p" in cost["modules"] for cost in row["costs"])}
    assert own["main"] == [False, True]
    assert {tuple(ran) for name, ran in own.items() if name.startswith("p+0x")} >= {(True, False)}


def test_a_count_that_depends_on_chance_is_a_sample(site):
    # Each side has two values, 2,000,000 apart, and the first two passes of each agree.
    def script(name, pattern):
        (site.folder / name).write_text("0\n")
        return (f'read n <{name}; echo $((n + 1)) >{name}; '
                f'case $((n % 4)) in {pattern}) exec {FAMILY} x x;; *) exec {FAMILY} x;; esac')

    comparison = site.json("compare", *ONCE, "--cores", 1, "--metric", "instructions",
                           "--shell", script("a", "1|2"), script("b", "0|3"))
    assert comparison["verdict"] == "INCONCLUSIVE"
    counts = site.json("show", "last")["cases"][0]["metrics"]["instructions"]
    assert not counts["exact"] and len(counts["passes"]) >= 8


@pytest.mark.skipif(platform.machine() != "x86_64", reason="x86 only")
def test_a_simulated_ipc_is_sampled_until_it_has_a_verdict(site):
    for name, body in (("chain", "imul %0, %0"), ("wide", "add %0, %0")):
        (site.folder / f"{name}.c").write_text(
            "int main(void) { for (long n = 0, x = 1; n < 10000000; ++n) "
            f'__asm__ volatile(".rept 16; {body}; .endr" : "+r"(x)); }}')
        finish(site.spawn("cc", "-O1", "-static", f"{name}.c", "-o", name))
    assert site.json("compare", "--simulate", "--metric", "ipc", "./wide", "./chain")[
        "verdict"] == "WORSE"
