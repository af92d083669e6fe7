"""matrix and flags, with the real compiler."""
import csv
import io
import signal

import pytest

from harness import QUICK, finish, until

PAGES = """
#include <stdio.h>
static volatile char memory[4000][4096];
int main(int argc, char** argv) {
  for (int page = 0; page < PAGES; ++page) memory[page][0] = 1;
  printf("%s %s\\n", argv[0], WORD);
  return PAGES == 13;
}
"""
FLOAT_SUM = """
float values[4096];
__attribute__((noinline)) float sum(const float* first, int count) {
  float total = 0;
  for (int index = 0; index < count; ++index) total += first[index];
  return total;
}
int main(void) {
  for (int turn = 0; turn < 2000; ++turn) values[0] = sum(values, 4096);
  return values[0] != 0;
}
"""
NEEDED = ["-ftree-vectorize", "-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math"]
SIXTEEN = """-fno-math-errno -ftree-vectorize -fomit-frame-pointer -finline-functions -fgcse
    -fassociative-math -fschedule-insns2 -ffinite-math-only -fno-signed-zeros -freciprocal-math
    -fpeephole2 -fstrict-aliasing -ftree-pre -fcaller-saves -fno-trapping-math -fipa-cp""".split()
BUILD = "cc -DPAGES={pages} -DWORD={word} {extra} pages.c -o {out}"
BY_FAULTS = ("--metric", "page-faults", "--margin", "10%", "-r", 24)


@pytest.fixture
def sources(site):
    (site.folder / "pages.c").write_text(PAGES)
    (site.folder / "sum.c").write_text(FLOAT_SUM)
    return site


def test_builds_are_ranked_and_equal_code_is_measured_once(sources):
    result = sources.json("matrix", *BY_FAULTS, "--set", "pages=2000,200", "--set", 'word="a b"',
                          "--set", "extra=,-g", "--set", r"extra=-Wl\,-z\,now", "--keep", "kept",
                          "--build", BUILD, "{out}")
    builds = {build["name"]: build for build in result["builds"]}
    assert [build["settings"]["pages"] for build in result["builds"]] == ["200"] * 3 + ["2000"] * 3
    plain, debug = builds["pages=200 extra=''"], builds["pages=200 extra=-g"]
    assert debug["same_code_as"] == plain["name"] and debug["code_bytes"] == plain["code_bytes"]
    assert int(debug["file_bytes"]) > int(plain["file_bytes"]) > int(plain["code_bytes"]) > 0
    assert plain["build_ns"] > 1e6 and "same_code_as" not in builds["pages=200 extra=-Wl,-z,now"]
    assert len(sources.json("show", "last")["cases"]) == 4

    effects = {effect["change"]["name"]: effect for effect in result["effects"]
               if effect["change"]["metric"] == "page-faults"}
    verdicts = [effect["change"]["verdict"] for effect in effects.values()]
    assert verdicts == ["BETTER", "SAME", "SAME"]
    assert effects["pages=200"]["change"]["ratio"] == pytest.approx(0.13, abs=0.03)
    assert effects["pages=200"]["share"] > 0.99
    assert not any(warning["code"].startswith("output") for warning in result["warnings"])
    assert finish(sources.spawn("kept/pages=200,extra=-g")).stdout.endswith(" a b\n")

    table = sources.ctl("show", "last").stdout
    assert "same machine code" in table and max(map(len, table.splitlines())) <= 100
    rows = csv.DictReader(io.StringIO(sources.ctl("show", "last", "--format", "csv").stdout))
    assert sum(row["metric"] == "code-size" for row in rows) == 6
    assert "pages=200" in sources.ctl("report", "-o", "-").stdout


def test_failures_and_other_output_are_shown_and_the_rest_go_on(sources):
    result = sources.ctl("matrix", *BY_FAULTS, "--set", "pages=oops,13,1", "--set", 'word="a","b"',
                         "--set", "extra=", "--build", BUILD, "--fail-above", "50%", "{out}",
                         status=4)
    assert "undeclared" in result.stdout and "the program exited with status 1" in result.stdout
    assert 'output changes with word="b"' in result.stderr
    assert len(sources.json("show", "last")["cases"]) == 2
    result = sources.ctl("matrix", "--set", "pages=a,b", "--set", "word=0", "--set", "extra=",
                         "--build", BUILD, "{out}", status=1)
    assert "no build works" in result.stderr and "\n  " in result.stderr


def test_settings_are_judged_among_the_builds_that_have_a_count(site):
    site.environment["COUNTERS_SIMULATOR"] = "valgrind"
    (site.folder / "spin.c").write_text("""
        #include <stdlib.h>
        int main(void) {
          for (volatile long left = STEPS; left > 0; --left) {}
          return KIND == 0 && getenv("LD_PRELOAD") != NULL;  /* So Valgrind gets no count. */
        }""")
    arguments = ("matrix", "-r", 1, "--metric", "instructions", "--simulate",
                 "--set", "kind=oops,0,1,2", "--set", "steps=100000,1000000",
                 "--build", "cc -DKIND={kind} -DSTEPS={steps} spin.c -o {out}", "{out}")
    kind, steps = site.json(*arguments)["effects"]
    assert (kind["change"]["name"], kind["change"]["base_case"]) == ("kind=2", "1")
    assert (steps["change"]["verdict"], steps["share"]) == ("WORSE", pytest.approx(1))


def test_a_metric_that_no_build_has_ranks_nothing(sources):
    result = sources.ctl("matrix", "-r", 1, "--metric", "cpu-migrations:u", "--set", "o=0,1",
                         "--build", "cc -O{o} sum.c -o {out}", "{out}")
    assert "in no order" in result.stderr


def test_scripts_are_products_and_changing_output_is_not_blamed_on_them(site):
    result = site.json("matrix", "-r", 2, "--shell", "--set", "n=1,2", "--set", "unused=a b,c",
                       "--build", "echo 'echo $$ {n}' >{out}; : {unused}", "sh {out}")
    sides = {(build["settings"]["n"], build["side"]) for build in result["builds"]}
    assert sides == {("1", 0), ("2", 1)}
    assert "code_bytes" not in result["builds"][0]
    assert "output-unchecked" in [warning["code"] for warning in result["warnings"]]


def test_no_run_is_measured_during_a_build_and_ctrl_c_leaves_nothing(served):
    temporary = served.folder / "tmp"
    temporary.mkdir()
    matrix = served.start("matrix", "--set", "n=600,601", "--shell", "--build", "sleep {n} >{out}",
                          "{out}", env={"TMPDIR": str(temporary)})
    until(lambda: served.descendants("sleep"))
    run = served.ctl(*QUICK, "--detach").stdout.strip()
    assert served.json("show", run)["state"] == "QUEUED"
    matrix.send_signal(signal.SIGINT)
    finish(matrix, -signal.SIGINT)
    assert served.json("wait", run)["state"] == "DONE"
    assert served.descendants("sleep") == [] == list(temporary.iterdir())


@pytest.mark.parametrize("arguments, message", [
    ("matrix --set a=1,2 --build cc_{a} {out}", "has to write to {out}"),
    ("matrix --set a=1,2 --build cc_{a}_{out} ./a.out", "has to use {out}"),
    ("matrix --set a=1,2 --build cc_{out} {out}", "has {a}"),
    ("matrix --set a=1,2 --build cc_{a}_{b}_{out} {out}", "{b} has no value"),
    ("matrix --set a=1 --build cc_{a}_{out} {out}", "several values"),
    ("matrix --set a=1,2 --build cc_{a}_{out} -e cyles {out}", "cyles"),
    ("matrix --set a=1,2,3,4,5,6,7,8,9 --set b=1,2,3,4,5,6,7,8 --build x {out}", "more than 64"),
    ("flags --try -g --build cc_{out} {out}", "has {flags}"),
    ("flags --try -g_-g --build cc_{flags}_{out} {out}", "twice"),
])
def test_a_mistake_shows_before_any_build(site, arguments, message):
    words = [word.replace("_", " ") for word in arguments.split()]
    assert message in site.ctl(*words, status=2).stderr


def test_the_four_flags_that_vectorise_a_float_sum_are_found_among_sixteen(sources):
    search = sources.json("flags", "--try", " ".join(SIXTEEN[:8]), "--try", " ".join(SIXTEEN[8:]),
                          "--build", "gcc -O1 {flags} sum.c -o {out}", "{out}")["flags"]
    assert (search["minimal"], search["effect"], search["confirmed"]) == (NEEDED, "BETTER", True)
    assert search["builds"] <= 40 and len(sources.states()) == 1


def test_the_flag_that_takes_a_gain_away_is_found_by_instructions(sources):
    text = sources.ctl("flags", "--simulate", "--metric", "instructions", "-r", 1, "--try",
                       "-fno-gcse '-fno-tree-vectorize -g' -fno-peephole2", "--build",
                       "gcc -O3 -ffast-math {flags} sum.c -o {out}", "{out}").stdout
    assert "loss in instructions comes from 1 of the 3" in text
    assert "\n  '-fno-tree-vectorize -g'\nConfirmed" in text


def test_there_may_be_nothing_to_explain(sources):
    arguments = ("flags", *BY_FAULTS, "--build", "gcc -O3 -ffast-math {flags} sum.c -o {out}",
                 "{out}")
    assert "do not change the machine code" in sources.ctl(*arguments, "--try", "-g -Wall").stdout
    assert "nothing to explain" in sources.ctl(*arguments, "--try", "-funroll-loops").stdout
    assert "unrecognized" in sources.ctl(*arguments, "--try", "-fnonsense", status=1).stderr


def test_what_lies_beside_a_product_counts_and_a_shared_one_is_refused(sources):
    matrix = ("matrix", "-r", 2, "--shell", "--set", "n=1,2", "--build")
    result = sources.json(*matrix, "cp /bin/true {out}; echo {n} >{out}.conf", "{out}")
    assert [build["side"] for build in result["builds"]] in ([0, 1], [1, 0])
    (sources.folder / "main.c").write_text("int f(void); int main(void) { return !f(); }")
    library = "echo 'int f(void) { return {n}; }' | cc -xc - -shared -o libf.so"
    (sources.folder / "lib").mkdir()
    for build in ("cc -O{n} -ffast-math sum.c -o shared; ln -s $PWD/shared {out}",
                  library + "; cc main.c -L. -lf -Wl,-rpath,$PWD -o {out}",
                  library + "; mv libf.so lib; cc main.c -Llib -lf -o {out}"):
        last, first = sources.json(*matrix, build, "{out}", "--env",
                                   "LD_LIBRARY_PATH=lib")["builds"]
        assert "a later build changed" in first["failure"] and "failure" not in last


def test_flags_does_not_call_a_search_that_cannot_decide_nothing_to_explain(sources):
    arguments = ("flags", "--try", "-O3", "--build", "gcc {flags} sum.c -o {out}", "{out}")
    assert "at least" in sources.ctl(*arguments, "-r", 12, status=2).stderr
    refused = sources.ctl(*arguments, "--metric", "cpu-migrations:u", status=1)
    assert "cannot decide" in refused.stderr
