"""Criterion, as Debian packages it."""
import os

import pytest

from harness import SANITIZED, deciding, median, unmatched

REGISTRY = "/usr/share/cargo/registry"
SOURCE = """
use criterion::{black_box, criterion_group, criterion_main, Criterion};

fn chain(steps: u64) -> u64 {
    (0..steps).fold(1, |x: u64, _| black_box(x.wrapping_mul(3).wrapping_add(1)))
}

fn all(c: &mut Criterion) {
    let steps = std::fs::read_to_string("steps").unwrap().parse().unwrap();
    c.benchmark_group("chain").bench_function("long (1)", |b| b.iter(|| chain(steps)));
    c.bench_function("chain panics", |b| b.iter(|| -> u64 { panic!("wrong answer") }));
    c.bench_function(&"x".repeat(120), |b| b.iter(|| chain(1)));
}
criterion_group!(benches, all);
criterion_main!(benches);
"""


@pytest.mark.skipif(SANITIZED, reason="compiling criterion takes too long to do twice")
@pytest.mark.skipif(not os.path.isdir(REGISTRY), reason="it needs librust-criterion-dev")
def test_cargo_bench_and_its_program_are_sliced(site):
    site.environment["PATH"] = "/usr/bin:/bin"
    for folder in (".cargo", "benches", "src", "slower"):
        (site.folder / folder).mkdir()
    for name, text in {
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "debian"\n'
                              f'[source.debian]\ndirectory = "{REGISTRY}"\n',
        "Cargo.toml": '[package]\nname = "lib"\nversion = "0.1.0"\nedition = "2021"\n'
                      '[dev-dependencies]\ncriterion = "*"\n[profile.bench]\nopt-level = 0\n'
                      '[[bench]]\nname = "work"\nharness = false\n'
                      '[[bench]]\nname = "plain"\nharness = false\n',
        "benches/plain.rs": "fn main() {}",
        "src/lib.rs": "", "benches/work.rs": SOURCE, "steps": "1000", "slower/steps": "4000",
    }.items():
        (site.folder / name).write_text(text)

    run = site.json("run", "-r", 1, "--", "cargo", "bench", "xxx")
    plain, case = run["cases"]
    assert case["name"] == "x" * 100 + "..." and case["harness"] == "CRITERION"
    assert median(case, "wall-time") < 1000 and "does not use criterion" in plain["failure"]

    program, = (path for path in site.folder.glob("target/release/deps/work-*") if not path.suffix)
    (site.folder / "suite.toml").write_text(
        f'[[benchmark]]\nname = "w"\nfolder = "{{in}}"\ncommand = "{program} --bench chain"\n')
    result = site.json("compare", "-r", 1, "--suite", "suite.toml", "--set", "in=.,slower",
                       status=1)
    assert 2 < deciding(result)["chain/long (1)"]["ratio"] < 8
    assert "wrong answer" in unmatched(result)["chain panics", 0]
    assert not (site.folder / "target/criterion").exists()
