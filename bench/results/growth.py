#!/usr/bin/python3
"""How time and memory grow with each dimension of a result file.

Runs every command that reads results on a file of a usual size and on one ten times as large.
Exits with 1 if a command fails, grows much faster than the file, or takes over 20 times the size
of a large file in memory.
"""
import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from result_files import DIMENSIONS, Dimension

COUNTERCTL = Path(__file__).resolve().parents[2] / "build/bin/counterctl"
GROWTH = 10
# Sorting and cache misses make linear work grow by somewhat more. Quadratic work grows by 100.
MOST_GROWTH = 25
# A shorter time is mostly the program's start and the clock's ticks, so it counts as this much.
LEAST_SECONDS = 0.05
MOST_BYTES_PER_FILE_BYTE = 20
# A smaller file may take as much memory as one of this size.
LARGE_FILE_BYTES = 10_000_000
MOST_ADDRESS_BYTES = 6 << 30


@dataclass(frozen=True)
class Step:
    name: str
    arguments: list[str]
    inputs: list[str]  # The files that its memory is measured against.
    store: str = "store"


@dataclass(frozen=True)
class Cost:
    seconds: float  # Of CPU time, which other load on the machine changes least.
    peak_bytes: int
    input_bytes: int
    error: str


def steps_for(dimension: Dimension) -> list[Step]:
    """In an order in which each finds what it reads."""
    files = ["old"] if dimension.by else ["old", "new"]
    sides = files + (["--by", dimension.by] if dimension.by else [])
    steps = [Step("import", ["import", "old"], ["old"])]
    steps += [Step(f"export {kind}", ["export", "--format", kind, "-o", kind], ["old"])
              for kind in ("json", "csv", "go")]
    return steps + [
        Step("import export", ["import", "json"], ["json"], store="second-store"),
        Step("history", ["history", dimension.case, "--limit", "10000"], ["old"]),
        Step("diff", ["diff", *sides], files, store="no-store"),
        Step("report run", ["report", "last", "-o", "-"], ["old"]),
        Step("report diff", ["report", *sides, "-o", "-"], files, store="no-store"),
        Step("report history",
             ["report", "--history", dimension.case, "--limit", "10000", "-o", "-"], ["old"])]


def run_step(step: Step, folder: Path, options: argparse.Namespace) -> Cost:
    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (options.seconds, options.seconds))
        resource.setrlimit(resource.RLIMIT_AS, (MOST_ADDRESS_BYTES, MOST_ADDRESS_BYTES))

    environment = {name: value for name, value in os.environ.items() if name != "COUNTERS_SOCKET"}
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            [options.counterctl.resolve(), *step.arguments, "--state-dir", step.store], cwd=folder,
            env=environment, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=set_limits)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        error = errors.readline(120).strip() or f"status {process.returncode}"
    seconds = usage.ru_utime + usage.ru_stime
    if process.returncode < 0 and seconds > options.seconds - 1:
        error = f"stopped after {options.seconds} s"
    inputs = [folder / name for name in step.inputs]
    return Cost(seconds, usage.ru_maxrss * 1024,
                sum(path.stat().st_size for path in inputs if path.exists()),
                error if process.returncode != 0 else "")


def measure(dimension: Dimension, size: int, steps: list[Step],
            options: argparse.Namespace) -> list[Cost]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        random.seed(1)
        for file in sorted({"old", "new"} & {each for step in steps for each in step.inputs}):
            # Never held whole, since a child's peak memory starts at that of this process.
            with (folder / file).open("w") as text:
                text.writelines(dimension.write(size))
        return [run_step(step, folder, options) for step in steps]


def judge(step: Step, usual: Cost, large: Cost) -> bool:
    """Prints a row, and returns whether it is within the limits."""
    time_growth = large.seconds / max(usual.seconds, LEAST_SECONDS)
    memory_growth = large.peak_bytes / usual.peak_bytes
    allowed_bytes = MOST_BYTES_PER_FILE_BYTE * max(large.input_bytes, LARGE_FILE_BYTES)
    faults = [fault for fault, holds in (
        (usual.error or large.error, bool(usual.error or large.error)),
        ("time is not linear", time_growth > MOST_GROWTH),
        ("memory is not linear", memory_growth > MOST_GROWTH),
        ("too much memory", large.peak_bytes > allowed_bytes)) if holds]
    of_file = (f"{large.peak_bytes / large.input_bytes:.0f}x"
               if large.input_bytes >= LARGE_FILE_BYTES else "")
    print(f"  {step.name:<15}{large.seconds:7.2f} s{time_growth:6.1f}x"
          f"{large.peak_bytes / 1e6:7.0f} MB{memory_growth:6.1f}x{of_file:>9}  "
          f"{'; '.join(faults)}".rstrip(), flush=True)
    return not faults


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dimensions", nargs="*", metavar="DIMENSION",
                        help="only those with this in their name, such as go/ or samples")
    parser.add_argument("--command", action="append", default=[], metavar="NAME",
                        help="only those that start so, such as export; import always runs")
    parser.add_argument("--counterctl", type=Path, default=COUNTERCTL, metavar="PATH")
    parser.add_argument("--seconds", type=int, default=30, metavar="N",
                        help="of CPU time, after which a command is stopped (default: 30)")
    return parser.parse_args()


def chosen_steps(dimension: Dimension, commands: list[str]) -> list[Step]:
    steps = steps_for(dimension)
    chosen = [step for step in steps if step.name.startswith(tuple(commands or [""]))]
    needed = {"import"} | {"export json" for step in chosen if "json" in step.inputs}
    return [step for step in steps if step in chosen or step.name in needed]


def main() -> int:
    options = parse_options()
    dimensions = [each for each in DIMENSIONS
                  if any(part in each.name for part in options.dimensions or [""])]
    if not dimensions:
        sys.exit(f"the dimensions are {', '.join(each.name for each in DIMENSIONS)}")
    print("at the larger size     CPU growth      peak growth  of file")
    failed = []
    for dimension in dimensions:
        steps = chosen_steps(dimension, options.command)
        usual = measure(dimension, dimension.usual, steps, options)
        large = measure(dimension, GROWTH * dimension.usual, steps, options)
        print(f"{dimension.name}: {dimension.usual:,} to {GROWTH * dimension.usual:,}, "
              f"{large[0].input_bytes / 1e6:.1f} MB")
        failed += [f"{dimension.name} {step.name}" for step, small, big in zip(steps, usual, large)
                   if not judge(step, small, big)]
    print(f"Past the limits: {', '.join(failed)}" if failed else "All are within the limits.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
