#!/usr/bin/python3
"""How often `counterctl bisect` names a step of 3% among 64 commits, beside `git bisect run`.

git's test is hyperfine's median against the midpoint of the two ends. Every commit builds other
machine code. Needs hyperfine. Exits with 1 if a target is missed.
"""
import argparse
import json
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMMITS = 64
BUILD = "cc -O1 main.c -o bench"
PROGRAM = """
volatile int version = {version};
int main(void) {{
  unsigned long x = version + 1;
  for (long i = 0; i < {steps}; i++) x ^= x << 13, x ^= x >> 7, x ^= x << 17;
  return x == 0;
}}
"""


def git(folder: Path, *words: str) -> str:
    return subprocess.run(["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org",
                           *words], cwd=folder, check=True, capture_output=True,
                          text=True).stdout.strip()


def make_history(folder: Path, culprit: int) -> list[str]:
    git(folder, "init", "-q")
    for version in range(COMMITS + 1):
        steps = 4_120_000 if version >= culprit else 4_000_000
        (folder / "main.c").write_text(PROGRAM.format(version=version, steps=steps))
        git(folder, "add", "main.c")
        git(folder, "commit", "-qm", f"Version {version}")
    return git(folder, "rev-list", "--reverse", "HEAD").split()


def ask_counterctl(program: Path, folder: Path, commits: list[str]) -> tuple[list[str], int]:
    result = json.loads(subprocess.run(
        [program, "bisect", "--state-dir", folder / ".git/state", "--json", commits[0], commits[-1],
         "--build", BUILD, "./bench"], cwd=folder, check=True, capture_output=True).stdout)
    return [each["commit"] for each in result["culprits"]], result["builds"]


def median_seconds(folder: Path) -> float:
    subprocess.run(shlex.split(BUILD), cwd=folder, check=True)
    subprocess.run(["hyperfine", "-N", "--warmup", "1", "--runs", "30", "--export-json", "times",
                    "./bench"], cwd=folder, check=True, capture_output=True)
    return float(json.loads((folder / "times").read_text())["results"][0]["median"])


def ask_git_bisect(folder: Path, commits: list[str]) -> tuple[list[str], int]:
    ends = []
    for commit in (commits[0], commits[-1]):
        git(folder, "checkout", "-q", commit)
        ends.append(median_seconds(folder))
    builds = len(ends)
    said = git(folder, "bisect", "start", commits[-1], commits[0])
    while "is the first bad commit" not in said:
        builds += 1
        is_bad = median_seconds(folder) > statistics.mean(ends)
        said = git(folder, "bisect", "bad" if is_bad else "good")
    return [git(folder, "rev-parse", "refs/bisect/bad")], builds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--counterctl", type=Path, default=HERE / "../../build/bin/counterctl")
    arguments = parser.parse_args()
    outcomes: dict[str, list[tuple[bool, bool, int, float]]] = {"counterctl": [], "git bisect": []}
    for seed in range(arguments.trials):
        with tempfile.TemporaryDirectory() as name:
            culprit = random.Random(seed).randint(1, COMMITS)
            commits = make_history(Path(name), culprit)
            for who, own in outcomes.items():
                began = time.monotonic()
                named, builds = (ask_counterctl(arguments.counterctl, Path(name), commits)
                                 if who == "counterctl" else ask_git_bisect(Path(name), commits))
                own.append((commits[culprit] in named, bool(set(named) - {commits[culprit]}),
                            builds, time.monotonic() - began))
    for who, own in outcomes.items():
        right, wrong, all_builds, seconds = zip(*own)
        print(f"{who}: the step in {sum(right)} of {len(own)}, a wrong commit in {sum(wrong)}; "
              f"median {statistics.median(all_builds)} builds, {statistics.median(seconds):.1f} s")
    right, wrong, all_builds, _ = zip(*outcomes["counterctl"])
    is_met = (sum(right) >= 0.95 * len(right) and sum(wrong) <= 0.05 * len(wrong)
              and statistics.median(all_builds) <= 12)
    print("Every target is met." if is_met else "A target is missed.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
