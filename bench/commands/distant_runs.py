#!/usr/bin/python3
"""How often `counterctl diff` is wrong about runs that lie far apart in one store.

One program is run again and again, and each run of the first half is held against the run half a
store later: on a quiet machine, then with bursts of load during the middle third of the runs.
Needs hyperfine and python3-scipy. Exits with 1 if a target is missed.
"""
import argparse
import contextlib
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from bursts import bursts_on_every_cpu
from drift import counterctl
from error_rate import command, steps_for_a_program


def measure(store: Path, steps: float) -> Any:
    return counterctl(store, "run", "--name", "x", "-r", 50, "--", *command(steps).split())


def fill_store(store: Path, runs: int, steps: float, with_bursts: bool) -> list[str]:
    ids = []
    for third in range(3):
        with bursts_on_every_cpu() if with_bursts and third == 1 else contextlib.nullcontext():
            ids += [measure(store, steps)["id"] for _ in range(third, runs, 3)]
    return ids


def meets_target(folder: Path, trials: int, steps: float, with_bursts: bool) -> bool:
    store = folder / "store"
    ids = fill_store(store, 2 * trials, steps, with_bursts)
    same = [counterctl(store, "diff", ids[at], ids[at + trials])["rows"][0] for at in range(trials)]
    alarms = sum(row["verdict"] in ("BETTER", "WORSE") for row in same)
    found = {}
    for work in (1.2, 3.3):  # With the process's start, the second takes three times as long.
        file = folder / f"{work}.json"
        file.write_text(json.dumps(measure(folder / "elsewhere", steps * work)))
        found[work] = sum(counterctl(store, "diff", base, file)["verdict"] == "WORSE"
                          for base in ids[:trials])
    print(f"{'bursts in between' if with_bursts else 'quiet':<20}{alarms:>14}"
          f"{sum(row['p'] < 0.05 for row in same):>17}{found[1.2]:>16}{found[3.3]:>16}", flush=True)
    return alarms <= 0.02 * trials and found[3.3] == trials


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the stores in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        steps = steps_for_a_program(scratch)
        print(f"{f'Of {arguments.trials} trials':<20}{'false alarms':>14}{'rank test alone':>17}"
              f"{'20% more found':>16}{'tripling found':>16}")
        met = []
        for name in ("quiet", "bursts"):
            folder = (arguments.keep or Path(scratch)) / name
            folder.mkdir(parents=True)
            met.append(meets_target(folder, arguments.trials, steps, name == "bursts"))
    print("Every target is met." if all(met) else "A target is missed.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
