#!/usr/bin/python3
"""How often `counterctl diff` is wrong about separate runs, beside a rank test on the same samples.

Needs hyperfine and python3-scipy. Exits with 1 if a target is missed.
"""
import argparse
import collections
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable

from error_rate import BUILD, command, steps_for_a_program

Measure = Callable[[Path, str], Path]


def counterctl(folder: Path, *arguments: object) -> Any:
    return json.loads(subprocess.run(
        [BUILD / "bin/counterctl", "--state-dir", folder, "--json", *map(str, arguments)],
        check=True, capture_output=True).stdout)


def measure_ours(file: Path, line: str) -> Path:
    run = counterctl(file.parent / "ours", "run", "--name", "x", "-r", 30, "--", *line.split())
    file.write_text(json.dumps(run))
    return file


def measure_hyperfine(file: Path, line: str) -> Path:
    subprocess.run(["hyperfine", "-N", "--warmup", "1", "--runs", "30", "-n", "x", "--export-json",
                    file, line], check=True, capture_output=True)
    return file


class Tally:
    """Verdicts on the same program and on more work, by method."""

    def __init__(self) -> None:
        self.alarms = collections.Counter[str]()
        self.found = collections.Counter[str]()

    def add(self, method: str, store: Path, files: list[Path], with_rank_test: bool) -> None:
        same, more = (counterctl(store, "diff", files[0], other)["rows"][0] for other in files[1:])
        self.alarms[method] += same["verdict"] in ("BETTER", "WORSE")
        self.found[method] += more["verdict"] == "WORSE"
        if with_rank_test:
            self.alarms[f"{method}, rank test alone"] += same["p"] < 0.05
            self.found[f"{method}, rank test alone"] += more["p"] < 0.05 and more["ratio"] > 1


def run_trials(trials: int, folder: Path) -> Tally:
    steps = steps_for_a_program(str(folder))
    tools: dict[str, Measure] = {"counterctl": measure_ours, "hyperfine": measure_hyperfine}
    files: dict[str, list[list[Path]]] = {name: [] for name in tools}
    for trial in range(trials):
        # The tools alternate, so that one's runs lie a second or two apart.
        for name in tools:
            files[name].append([])
        for side, work in enumerate((1, 1, 1.5)):
            for name, measure in tools.items():
                files[name][-1].append(measure(folder / f"{name}-{trial}-{side}.json",
                                               command(steps * work)))
    tally = Tally()
    for name in tools:
        for each in files[name]:
            tally.add(name, folder / "empty", each, with_rank_test=True)
    # Each trial's history is the baselines of all the others.
    counterctl(folder / "history", "import", *(each[0] for each in files["counterctl"]))
    for each in files["counterctl"]:
        tally.add("counterctl, with a history", folder / "history", each, with_rank_test=False)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the results in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.keep:
            arguments.keep.mkdir()
        tally = run_trials(arguments.trials, arguments.keep or Path(folder))
    print(f"{f'Of {arguments.trials} trials':<30}{'false alarms':>14}{'50% more found':>16}")
    missed = []
    for method, alarms in tally.alarms.items():
        print(f"{method:<30}{alarms:>14}{tally.found[method]:>16}")
        is_met = alarms <= 0.05 * arguments.trials and tally.found[method] >= 0.9 * arguments.trials
        if not is_met and "rank test" not in method:
            missed.append(method)
    print("Missed: " + "; ".join(missed) if missed else "Every target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
