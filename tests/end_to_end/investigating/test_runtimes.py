"""`explain` on Node, the JVM, CPython, Go and Rust, and on perf maps."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, needs_root
from profiles import STACKS, WORK, codes, costs, samples, share_with, stacks_of

pytestmark = samples


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is missing")


def maps():
    return set(Path("/tmp").glob("perf-*.map"))


@pytest.fixture
def tidy(site):
    """No perf map and no log of Node is left."""
    before = maps()
    yield site
    assert maps() <= before and not list(site.folder.rglob("isolate-*"))


@needs("node")
def test_node(tidy):
    (tidy.folder / "sub").mkdir()
    (tidy.folder / "sub/a.js").write_text(
        "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
        "function outer() { return fib(37); }\nouter();\n")
    profile, stacks = stacks_of(tidy, "cd sub && node a.js --log-level=info --profile", "--shell")
    assert costs(profile)["js::fib"]["modules"] == ["a.js"]
    assert share_with(stacks, "_start", "node::Start", "js::outer", "js::fib") > 0.3


@needs("node")
def test_a_map_that_the_user_asked_for_stays_and_run_causes_none(site):
    before = maps()
    site.ctl("run", "-r", 1, "--no-simulate", "--", "node", "-e", "1")
    assert maps() <= before
    (site.folder / "own.sh").write_text("node --perf-basic-prof -e 'setTimeout(Number, 200)'\n"
                                        "node --prof -e 'setTimeout(Number, 200)'")
    stacks_of(site, "sh own.sh")
    left, = maps() - before
    left.unlink()
    assert len(list(site.folder.glob("isolate-*"))) == 2


@needs("javac")
def test_java(tidy):
    (tidy.folder / "A.java").write_text(
        "class A { static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
        "  public static void main(String[] words) { fib(40); } }\n")
    subprocess.run(["javac", "A.java"], cwd=tidy.folder, check=True)
    _, stacks = stacks_of(tidy, "java A")
    assert share_with(stacks, "JavaMain", "A.fib(int)") > 0.3


def test_python(tidy):
    asks = "import sys; sys.activate_stack_trampoline('perf'); import os; " \
        "os.remove(f'/tmp/perf-{os.getpid()}.map')"
    pythons = [path for path in (BUILD / "python/bin/python3", BUILD.parent / "python/bin/python3",
                                 "/usr/bin/python3") if os.path.exists(path)
               and subprocess.run([path, "-c", asks], capture_output=True).returncode == 0]
    if not pythons:
        pytest.skip("no Python of version 3.12 or later")
    # Its name must not make it pass for the interpreter.
    (tidy.folder / "my_python.py").write_text(
        "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
        "def outer():\n    import os\n    if os.fork(): os.wait()\n    else: fib(29)\nouter()\n")
    profile, stacks = stacks_of(tidy, f"{pythons[0]} my_python.py")
    assert costs(profile)["py::fib"]["share"] > 0.05
    assert share_with(stacks, "_start", "py::<module>", "py::outer", "py::fib") > 0.4
    assert any(stack[-1] == "py::fib" and "py::outer;py::fib" in ";".join(stack)
               for stack in stacks)


@needs("go")
@pytest.mark.parametrize("flags", ["", "-s -w"])
def test_go(site, flags):
    (site.folder / "a.go").write_text("""package main
        func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
        func main() { println(fib(38)) }""")
    subprocess.run(["go", "build", "-ldflags", flags, "a.go"], cwd=site.folder, check=True,
                   env={**os.environ, "GOCACHE": str(BUILD / "go-cache")})
    profile, stacks = stacks_of(site, "./a")
    assert share_with(stacks, "runtime.goexit", "runtime.main", "main.fib") > 0.7
    assert "stacks-cut" not in codes(profile)


@needs("rustc")
def test_rust(site):
    (site.folder / "a.rs").write_text("""
        fn mix(x: u64) -> u64 { x.wrapping_mul(x ^ 0x9e3779b97f4a7c15).rotate_left(7) }
        #[inline(never)] fn outer(n: u64) -> u64 { (0..n).fold(1, |x, i| mix(x + i)) }
        fn main() { println!("{}", outer(std::env::args().count() as u64 * 100_000_000)); }""")
    subprocess.run(["sh", "-c", "PATH=/usr/bin:$PATH rustc -O -g a.rs"], cwd=site.folder,
                   check=True)
    _, stacks = stacks_of(site, "./a")
    assert share_with(stacks, "_start", "a::main", "a::outer", "fold", "a::mix") > 0.3


def generated(site, name):
    profile, _ = stacks_of(site, f"{STACKS} generate {WORK} '{name}'")
    Path((site.folder / "map-path").read_text()).unlink()  # We did not cause it.
    return profile


def test_any_programs_own_map_is_read(site):
    assert generated(site, "my code; <b>")["functions"][0]["name"] == "my code; <b>"


@needs_root
def test_another_users_map_is_not_trusted(site):
    profile = generated(site, "foreign")
    assert profile["functions"][0]["name"] == "[anonymous code]"
    assert "perf-map-refused" in codes(profile)
