#!/usr/bin/python3
"""How often `explain` shows a difference between a program and itself, and how often it finds one.

The program is CPython, on JSON and regular expressions. The changed side also formats numbers, for
about a tenth more time. Exits with 1 if more than 1 profile in 20 has a false alarm.
Usage: false_alarms.py [TRIALS]
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

COUNTERCTL = str(Path(__file__).resolve().parents[2] / "build/bin/counterctl")
SCRIPT = """
import json, re, sys
text = json.dumps([{"id": i, "name": f"n{i}", "tags": ["a", "b"]} for i in range(15000)])
json.loads(text), re.findall(r"n(\\d+)", text)
if sys.argv[1] == "more":
    repr([i / 7 for i in range(8000)])
"""


def explain(folder: str, second: str) -> Any:
    sides = [f"/usr/bin/python3 -S {folder}/work.py {word}" for word in ("same", second)]
    return json.loads(subprocess.check_output(
        [COUNTERCTL, "explain", "--state-dir", folder, "--json", "--budget", "2s", "--limit",
         "9999",
         *sides], stderr=subprocess.DEVNULL))


def shows_difference(profile: Any) -> bool:
    rows = [*profile["functions"], profile["total"]]
    return "changed_path" in profile or any(
        abs(row.get("difference", 0)) > row.get("difference_error", 0) for row in rows)


def main() -> int:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "work.py").write_text(SCRIPT)
        alarms = sum(shows_difference(explain(folder, "same")) for _ in range(trials))
        paths = [explain(folder, "more").get("changed_path") for _ in range(trials // 5)]
    print(f"against itself: {alarms} of {trials} profiles show a difference")
    grown = sum(bool(path and path["difference"] > 0) for path in paths)
    print(f"changed: {grown} of {len(paths)} name a path that grew")
    return int(alarms * 20 > trials)


if __name__ == "__main__":
    sys.exit(main())
