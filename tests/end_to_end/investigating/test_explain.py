"""counterctl explain, on programs from real compilers."""
import csv
import json
import os
import platform
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import finish, until
from profiles import PARANOID, costs, samples

simulates = pytest.mark.skipif(not shutil.which("valgrind"), reason="Valgrind is missing")

SOURCES = {
    "spin.h": """
        static inline __attribute__((always_inline)) void spin(long n) {
          for (long i = 0; i < n; ++i) __asm__ volatile("" : "+r"(i));
        }
        #define APART __attribute__((noipa, aligned(64)))
    """,
    "library.c": """
        #include "spin.h"
        APART static void hidden(long n) { spin(n); }
        void in_library(long n) { hidden(n); }
    """,
    "other.c": """
        #include "spin.h"
        APART static void helper(long n) { spin(n); }
        void other(long n) { helper(n); }
    """,
    "main.c": """
        #include <pthread.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        #include "spin.h"
        void in_library(long), other(long);
        APART static void helper(long n) { spin(n); }
        APART void heavy(long n) { spin(n); }
        APART void in_child(long n) { spin(n); }
        APART void* in_thread(void* n) { spin((long)n); return 0; }
        int main(int argc, char** argv) {
          long n = atol(argv[1]);
          pthread_t thread;
          heavy(n * atol(argv[2]));
          in_library(n);
          helper(n / 10);
          other(n / 20);
          pthread_create(&thread, 0, in_thread, (void*)n);
          pthread_join(thread, 0);
          if (fork() == 0) in_child(n), _exit(0);
          wait(0);
        }
    """,
    # As video codecs have it: no sizes, no unwind entries, and most functions are not exported.
    "kernels.s": """
        .section .note.GNU-stack, "", @progbits
        .text
        .globl exported, described
        described: .cfi_startproc; call hidden_one; ret; .cfi_endproc
        .balign 4096; .skip 4096
        hidden_one: mov $200000000, %ecx; 1: dec %ecx; jnz 1b; ret
        .balign 4096
        exported: jmp hidden_two
        .balign 4096; .skip 4096
        hidden_two: mov $200000000, %ecx; 1: dec %ecx; jnz 1b; ret
    """,
    "codec.c": "void exported(), described(); int main() { described(), exported(); }",
    "template.cpp": """
        #include "spin.h"
        template <class T> APART T sum(const T* values, long n) {
          T total = 0;
          for (long i = 0; i < n; ++i) total += values[i];
          return total;
        }
        template float sum(const float*, long);
        APART void overload(int n) { spin(n); }
        APART void overload(long n) { spin(n); }
        extern "C" APART void one(long n) { spin(n); }
        extern "C" void twin(long n) __attribute__((alias("one")));
        int ints[50000];
        double doubles[100000];
        int main() {
          overload(30000), overload(40000L), twin(50000);
          return sum(ints, 50000) + sum(doubles, 100000);
        }
    """,
    "bytes.rs": """
        fn main() {
            let bytes = vec![0u8; std::env::args().nth(1).unwrap().parse().unwrap()];
            let mut sum = 0u8;
            for byte in bytes.iter() { sum = sum.wrapping_add(*byte); }
            println!("{}", u32::from(sum));
        }
    """,
}
BUILDS = {
    "c": """
        gcc -O1 -g -shared -fPIC library.c -o libspin.so
        objcopy --only-keep-debug libspin.so libspin.debug
        objcopy --strip-all --add-gnu-debuglink=libspin.debug libspin.so
        gcc -O1 -g -fPIE -c main.c other.c
        gcc -pie main.o other.o -L. -lspin -Wl,-rpath,$PWD -o pie
        gcc -no-pie main.o other.o -L. -lspin -Wl,-rpath,$PWD -o fixed
        strip pie -o stripped
    """,
    "assembly": """
        gcc -shared kernels.s -o libkernels.full
        strip libkernels.full -o libkernels.so
        gcc codec.c -L. -lkernels -Wl,-rpath,$PWD -o codec
    """,
    "cpp": "g++ -O1 template.cpp -o template",
    "rust": """
        rustc="$(PATH=/usr/bin:$PATH command -v rustc) -C overflow-checks=off bytes.rs"
        $rustc -C opt-level=0 -C debuginfo=0 -o plain
        $rustc -C opt-level=0 -C debuginfo=2 -o debug
        $rustc -C opt-level=3 -C symbol-mangling-version=v0 -o fast
    """,
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Gives the folder of a language's programs."""
    folder = tmp_path_factory.mktemp("explain")
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    left = dict(BUILDS)

    def build(language):
        subprocess.run(["sh", "-ec", left.pop(language, "")], cwd=folder, check=True)
        return folder

    return build


def symbols(program):
    """The address and size of each function."""
    listing = subprocess.check_output(["nm", "-SC", program], text=True)
    fields = [line.split(maxsplit=3) for line in listing.splitlines()]
    return {f[3]: (int(f[0], 16), int(f[1], 16)) for f in fields if f[2:3] and f[2] in "TtW"}


def assert_adds_up(profile):
    overlap = profile.get("overlap", {"costs": [{}, {}]})["costs"]
    for side, total in enumerate(profile["total"]["costs"]):
        rows = profile["functions"] + [profile["rest"]]
        assert sum(row["costs"][side].get("value", 0) for row in rows) == \
            pytest.approx(total["value"] + overlap[side].get("value", 0), rel=1e-12)


@samples
@pytest.mark.parametrize("program", ["pie", "fixed"])
def test_samples_reach_libraries_threads_and_children(site, built, program):
    profile = site.json("explain", "-r", 3, "--limit", 7, "--shell",
                        f"{built('c') / program} 30000000 5; true")
    assert profile["source"] == "ESTIMATED" and profile["metric"] == "cpu-clock"
    assert profile["sides"][0]["executions"] == 3
    # A busy machine adds rows for waiting, which have no samples.
    rows = dict([item for item in costs(profile).items() if int(item[1].get("samples", 0))][:4])
    shares = [int(row["samples"]) / int(profile["total"]["costs"][0]["samples"])
              for row in rows.values()]
    assert set(rows) == {"heavy", "hidden", "in_thread", "in_child"}
    assert list(rows)[0] == "heavy" and 0.35 < shares[0] < 0.8
    assert rows["hidden"]["modules"] == ["libspin.so"]
    assert all(row["error"] > 0 for row in rows.values()) and min(shares) > 0.04
    assert_adds_up(profile)


@samples
def test_a_sampled_difference_has_an_error_and_no_samples_are_no_zero(site, built):
    folder = built("c")
    profile = site.json("explain", "-r", 6, "--asm", f"{folder}/fixed 4000000 0",
                        f"{folder}/pie 4000000 30")
    first = profile["functions"][0]
    assert first["name"] == "heavy" and first["difference"] > first["difference_error"] > 0
    assert "value" not in first["costs"][0] and int(first["costs"][0]["code_bytes"]) > 0
    assert "stack_loads" not in first["costs"][1]
    assert profile["sides"][1]["loop"]["function"] == "heavy"


@samples
def test_a_stripped_program_has_the_offsets_of_its_functions(site, built):
    folder = built("c")
    profile = site.json("explain", "-r", 1, f"{folder}/stripped 1000000 50")
    assert profile["functions"][0]["name"] == f"stripped+{symbols(folder / 'pie')['heavy'][0]:#x}"


@samples
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the assembly is for x86-64")
def test_stripped_assembly_is_not_given_to_the_name_before_it(site, built):
    folder = built("assembly")
    listing = subprocess.check_output(["nm", folder / "libkernels.full"], text=True)
    hidden = {f"libkernels.so+{int(line.split()[0], 16):#x}" for line in listing.splitlines()
              if "hidden" in line}
    functions = site.json("explain", "-r", 1, folder / "codec")["functions"]
    own = [each["name"] for each in functions if "libkernels.so" in each["costs"][0]["modules"]]
    assert set(own[:2]) == hidden and len(hidden) == 2


@samples
def test_lost_samples_are_reported(site):
    script = "touch started; until [ -e stop ]; do :; done; touch ended"
    process = site.start("explain", "--json", "-r", 1, "--warmup", 0, "--cores", 1, "--shell",
                         script)
    until((site.folder / "started").exists)
    process.send_signal(signal.SIGSTOP)
    spinning = max(site.descendants("sh"))
    # The buffer holds under 100 samples, and the kernel may allow only a low rate.
    limit = int(Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text())
    needed = 2.5 * os.sysconf("SC_CLK_TCK")
    until(lambda: sum(map(int, Path(f"/proc/{spinning}/stat").read_text().split()[13:15])) > needed)
    (site.folder / "stop").touch()
    until((site.folder / "ended").exists)
    process.send_signal(signal.SIGCONT)
    done = finish(process)
    profile = json.loads(done.stdout)
    if limit < 12000 or profile["scope"] != "ALL":
        pytest.skip("the buffer need not have filled here")
    assert int(profile["sides"][0]["lost_samples"]) > 1000
    assert "samples-lost" in [warning["code"] for warning in profile["warnings"]]
    assert "lost" in done.stderr


@pytest.mark.skipif(PARANOID < 2, reason="any user may sample the kernel")
def test_without_privilege_it_says_what_is_missing(unprivileged):
    done = unprivileged.ctl("explain", "-r", 1, "true", status=None)
    if done.returncode == 0:
        assert "User space only" in done.stdout and "[kernel]" not in done.stdout
        assert "under 10 samples" in done.stderr
    else:
        assert PARANOID > 2 and "--simulate" in done.stderr


@simulates
def test_exact_differences_are_only_where_the_work_differs(site, built):
    folder = built("c")
    profile = site.json("explain", "--simulate", "--asm", "--limit", 1000,
                        f"{folder}/fixed 100000 1", f"{folder}/pie 100000 3")
    assert (profile["source"], profile["scope"]) == ("SIMULATED", "USER")
    step = profile["sides"][1]["loop"]["mix"]["instructions"]
    first = profile["functions"][0]
    assert (first["name"], first["difference"]) == ("heavy", 200000 * step)
    assert "difference_error" not in first
    for name, steps in {"hidden": 100000, "in_thread": 100000, "in_child": 100000,
                        "helper (main.c)": 10000, "helper (other.c)": 5000}.items():
        assert costs(profile, 0)[name]["value"] == costs(profile, 1)[name]["value"]
        assert 0 < costs(profile)[name]["value"] - steps * step < 10


@simulates
def test_instantiations_are_totalled_or_listed_singly(site, built):
    program = built("cpp") / "template"
    sizes = {name.split(" ", 1)[1]: size for name, (_, size) in symbols(program).items()
             if "sum<" in name}
    profile = site.json("explain", "--simulate", "--limit", 100, program)
    rows = costs(profile)
    assert rows["sum"]["instances"] == 3 and int(rows["sum"]["code_bytes"]) == sum(sizes.values())
    assert rows["overload(int)"]["value"] < rows["overload(long)"]["value"]
    assert rows["one"]["merged"] == ["twin"] and "twin" not in rows
    assert_adds_up(profile)

    profile = site.json("explain", "--simulate", "--instances", "--function", "sum<", "--asm",
                        program)
    singly = costs(profile)
    assert {name: int(cost["code_bytes"]) for name, cost in singly.items()} == sizes
    assert sum(cost["value"] for cost in singly.values()) == rows["sum"]["value"]
    assert singly["sum<float>(float const*, long)"]["value"] == 0
    loop = profile["sides"][0]["loop"]
    assert loop["function"] == "sum<double>(double const*, long)"
    assert loop["mix"]["vector_instructions"] == 0
    assert {line["value"] for line in loop["lines"]} == {100000}
    assert_adds_up(profile)


@simulates
@pytest.mark.skipif(not shutil.which("rustc"), reason="rustc is missing")
def test_rusts_debug_info_adds_spills_and_its_optimiser_vectors(site, built):
    folder = built("rust")
    profile = site.json("explain", "--simulate", "--asm", f"{folder}/plain 100000",
                        f"{folder}/debug 100000")
    plain, debug = (side["loop"] for side in profile["sides"])
    assert plain["function"] == debug["function"] == "bytes::main"
    assert debug["mix"]["stack_stores"] > plain["mix"]["stack_stores"] > 0
    name = "<core::slice::iter::Iter as core::iter::traits::iterator::Iterator>::next"
    stores = [int(costs(profile, side)[name]["stack_stores"]) for side in (0, 1)]
    assert stores[1] >= stores[0] + 100000

    text = site.ctl("explain", "--simulate", "--asm", f"{folder}/debug 100000",
                    f"{folder}/fast 10000000").stdout
    assert max(map(len, text.splitlines())) <= 100
    mix = text.split("Hottest loop of new, in bytes::main")[1].splitlines()[1]
    assert "(up to 128 bits), 0 stack loads, 0 stack stores, 1 branch" in mix


@simulates
def test_tables_name_merged_functions_and_a_missing_objdump(site, built):
    program = built("cpp") / "template"
    (site.folder / "path").mkdir()
    text = site.ctl("explain", "--simulate", "--asm", "--env", f"PATH={os.environ['PATH']}",
                    program, env={"PATH": str(site.folder / "path")}).stdout
    assert "one includes twin, merged to one address" in text
    assert "No loop: objdump is not in PATH" in text
    rows = list(csv.DictReader(
        site.ctl("explain", "--simulate", "--format", "csv", program).stdout.splitlines()))
    assert (rows[0]["function"], rows[0]["instances"], rows[0]["source"]) == \
        ("sum", "3", "SIMULATED")


@samples
def test_a_failure_ends_it_unless_it_is_accepted(site):
    failing = ("--shell", "-r", 1, "--prepare", "echo >>prepared", "echo broken >&2; exit 3")
    done = site.ctl("explain", *failing, status=1)
    assert "status 3" in done.stderr and "\n  broken\n" in done.stderr and not done.stdout
    assert "failed in" in site.ctl("explain", "--ignore-failure", *failing).stderr
    assert (site.folder / "prepared").read_text() == "\n" * 4
    assert "timed out" in site.ctl("explain", "--timeout", "200ms", "sleep 60", status=1).stderr
    assert not site.states()


def test_mistakes_are_refused(site):
    for arguments in [(), ("a", "b", "c"), ("--limit", 0, "true"), ("--simulate", "-r", 2, "true"),
                      ("--detach", "true")]:
        site.ctl("explain", *arguments, status=2)
    done = site.ctl("explain", "--simulate", "/bin/true", status=1,
                    env={"PATH": "/nowhere", "COUNTERS_SIMULATOR": "valgrind"})
    assert "Valgrind is not in PATH" in done.stderr
