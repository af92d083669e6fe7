"""Go's test binaries, and `go test -bench`."""
import pytest

from harness import BUILD, deciding, finish, median, needs_translator, unmatched

FEW = ("-r", 3, "--slice", "1ms", "--no-simulate")
SOURCE = """package work

import (
    "flag"
    "os"
    "testing"
)

var steps = flag.Int("steps", 1000, "")
var odd = flag.Bool("odd", false, "")
var Sink int
var Kept []byte

func chain(b *testing.B, steps int) {
    for i := 0; i < 3000000; i++ { Sink += i } // This set-up is in no figure.
    b.ResetTimer()
    x := 1
    for i := 0; i < b.N; i++ {
        for j := 0; j < steps; j++ { x = x*3 + 1 }
    }
    Sink = x
}

func TestNeverRuns(t *testing.T) { t.Fatal("a test ran") }
func BenchmarkChain(b *testing.B) { chain(b, *steps) }
func BenchmarkSizes(b *testing.B) {
    if _, err := os.Stat("go.mod"); err != nil { b.Fatal("not in the package's folder") }
    for _, name := range []string{"n-10", "a+b (c)"} {
        b.Run(name, func(b *testing.B) {
            b.SetBytes(64)
            for i := 0; i < b.N; i++ { Kept = make([]byte, 64) }
        })
    }
}
func BenchmarkOdd(b *testing.B) {
    b.Run("fails", func(b *testing.B) { if *odd { b.Fatal("wrong answer") }; chain(b, 9) })
    b.Run("skips", func(b *testing.B) { if *odd { b.Skip("no device") }; chain(b, 9) })
    b.Run("late", func(b *testing.B) { if *odd && b.N > 1 { panic("too many") }; chain(b, 9) })
}
"""


@pytest.fixture(autouse=True)
def package(site):
    site.environment["GOCACHE"] = str(BUILD / "go-cache")
    (site.folder / "go.mod").write_text("module sums\n\ngo 1.19\n")
    (site.folder / "work_test.go").write_text(SOURCE)
    finish(site.spawn("go", "test", "-c", "-o", "work.test"))


def names(run):
    return [case["name"] for case in run["cases"]]


def test_go_test_is_compiled_once_and_sliced(site):
    run = site.json("run", *FEW, "--", "go", "test", "-bench", "Chain|Sizes/a", "-benchtime=9s",
                    "-count", 5, ".", "-steps", 10)
    assert names(run) == ["BenchmarkChain", "BenchmarkSizes/a+b_(c)"]
    chain, sizes = run["cases"]
    assert chain["harness"] == "GO_TEST" and median(chain, "wall-time") < 200
    assert (median(sizes, "B/op"), median(sizes, "allocs/op")) == (64, 1)
    assert median(sizes, "throughput") == pytest.approx(64e9 / median(sizes, "wall-time"), rel=0.05)


def test_several_packages_keep_their_benchmarks_apart(site):
    (site.folder / "other").mkdir()
    (site.folder / "other/work_test.go").write_text(SOURCE)
    run = site.json("run", *FEW, "--", "go", "test", "-bench=Chain", "./...")
    assert names(run) == ["sums.BenchmarkChain", "sums/other.BenchmarkChain"]
    grown = site.json("compare", *FEW, "go test -bench=Chain .", "go test -bench=Chain ./...")
    assert list(deciding(grown)) == ["sums.BenchmarkChain"]
    (site.folder / "other/work_test.go").write_text("package work\nfunc {")
    assert "work_test.go:2" in site.ctl("run", "--", "go", "test", "-bench=.", "./...",
                                        status=1).stderr


def test_the_users_counts_of_iterations_and_cpus_stay(site):
    run = site.json("run", *FEW, "--", "./work.test", "-test.bench", "Sizes/n", "-test.cpu=1,2",
                    "-test.benchtime=77x")
    assert names(run) == ["BenchmarkSizes/n-10", "BenchmarkSizes/n-10-2"]
    assert {sample["calls"] for case in run["cases"] for sample in case["samples"]} == {77}


def test_a_binary_that_runs_its_tests_is_timed(site):
    case, = site.json("run", "-r", 1, "--", "./work.test", "-test.run=^$")["cases"]
    assert "benchmark" not in case


def test_failures_and_skips_are_listed(site):
    result = site.json("compare", *FEW, "--fail-above", "900%", "./work.test", "./work.test -odd",
                       status=1)
    failures = unmatched(result)
    assert set(failures) == {(f"BenchmarkOdd/{name}", 1) for name in ("fails", "skips", "late")}
    assert "wrong answer" in failures["BenchmarkOdd/fails", 1]
    assert failures["BenchmarkOdd/skips", 1].startswith("skipped")
    assert "too many" in failures["BenchmarkOdd/late", 1]
    assert len(deciding(result)) == 3
    site.ctl("compare", *FEW, "--fail-above", "900%", "./work.test -test.bench=Odd/skips",
             "./work.test -test.bench=Odd/skips -odd", status=4)


@needs_translator
def test_the_set_up_is_left_out_where_one_iteration_fills_a_slice(site):
    case, = site.json("run", "-r", 1, "--", "./work.test", "-test.bench=Chain", "-steps=500000",
                      "-test.benchtime=1x")["cases"]
    assert 1.5e6 < median(case, "instructions") < 4e6


@needs_translator
def test_instructions_per_iteration_are_free_of_the_set_up_and_can_decide(site):
    result = site.json("compare", "--metric", "instructions", "--fail-above", "1%", "--case",
                       "Chain", "./work.test", "./work.test -steps 1030", status=3)
    row = deciding(result)["BenchmarkChain"]
    assert 3000 < row["base"] < 8000 and row["ratio"] == pytest.approx(1.03, abs=0.01)
    case = site.json("show", "last", status=None)["cases"][0]
    assert median(case, "page-faults") < 0.005 and "ipc" in case["metrics"]
