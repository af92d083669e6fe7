#!/usr/bin/python3
"""`counterctl explain` beside `perf record --call-graph dwarf` with `perf script`.

Both sample the CPU clock 1,000 times a second and copy 48K of stack. "perf" is as it comes, and
"lean perf" leaves out BPF events, build ids and inlined frames, which take most of its time. Needs
linux-perf, g++, gzip and node. Exits with 1 if a target is missed: at most half of what lean perf
adds, a program at most 5% slower, shares within 2 points, no sample lost, and steady memory.
"""
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

COUNTERCTL = str(Path(__file__).resolve().parents[2] / "build/bin/counterctl")
STACKS = str(Path(COUNTERCTL).parents[1] / "test-bin/stacks")
RECORD = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "1000", "--call-graph", "dwarf,49152"]
TRIALS = 9
SCRIPT = """
const rows = Array.from({length: 20000}, (_, i) => ({id: i, name: `n${i * 7919 % 20011}`}));
for (let i = 0; i < 12; ++i)
  JSON.parse(JSON.stringify(rows)).sort((a, b) => a.name < b.name ? -1 : 1);
"""


def seconds(*commands: list[str]) -> float:
    began = time.monotonic()
    for command in commands:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.monotonic() - began


def answer(*arguments: str) -> Any:
    return json.loads(subprocess.check_output([COUNTERCTL, "--json", *arguments],
                                              stderr=subprocess.DEVNULL))


def programs() -> dict[str, list[str]]:
    Path("regex.cpp").write_text('#include <regex>\nstd::regex* make() { return nullptr; }\n'
                                 '#include <map>\nint f(std::map<int, int>& m) { return m[1]; }\n')
    subprocess.run(["g++", "-E", "regex.cpp", "-o", "regex.ii"], check=True)
    Path("sort.js").write_text(SCRIPT)
    compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], text=True).strip()
    return {"gzip": ["gzip", "-9", "-c", "regex.ii"],
            "cc1plus": [compiler, "-quiet", "-O2", "regex.ii", "-o", "/dev/null"],
            "node": ["node", "sort.js"]}


def added_time(name: str, command: list[str]) -> bool:
    """Both stacks and names, with inlined frames on our side."""
    ours = [COUNTERCTL, "explain", "-r", "1", "--warmup", "0", "--callers", shlex.join(command)]
    lean = [[*RECORD, "--no-bpf-event", "-B", "-N", *command], ["perf", "script", "--no-inline"]]
    trials = [(seconds(command), seconds(ours), seconds(*lean)) for _ in range(TRIALS)]
    alone, own, peer = (statistics.median(column) for column in zip(*trials))
    usual = seconds([*RECORD, "-N", *command], ["perf", "script"])
    print(f"{name}: {alone * 1000:.0f} ms alone; we add {(own - alone) * 1000:.0f} ms, "
          f"{(own - alone) / (usual - alone):.3f} of perf's (once), "
          f"{(own - alone) / (peer - alone):.2f} of lean perf's")
    return bool(own - alone <= (peer - alone) / 2)


def slowdown(name: str, command: list[str], cores: int = 2) -> bool:
    """Short series of both take turns, since the machine's speed drifts."""
    ratios = []
    for _ in range(2 * TRIALS):
        plain = answer("run", "-r", "3", "--no-simulate", f"--cores={cores}", "--", *command)
        sampled = answer("explain", "-r", "3", f"--cores={cores}", shlex.join(command))
        ratios.append(sampled["total"]["costs"][0]["value"]
                      / plain["cases"][0]["metrics"]["wall-time"]["mean"])
    low, middle, high = statistics.quantiles(ratios)
    print(f"{name}: slowed by {middle - 1:+.1%} (quartiles {low - 1:+.1%} and {high - 1:+.1%})")
    return bool(middle <= 1.05)


def shares(name: str, command: list[str]) -> bool:
    """Of the time on a CPU. Names are matched where both print them alike: those of C functions."""
    rounds = max(3, round(10 / seconds(command)))
    loop = f"for i in $(seq {rounds}); do {shlex.join(command)}; done"
    seconds(["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "1000", "sh", "-c", loop])
    table = subprocess.check_output(["perf", "report", "--stdio", "--sort", "sym"], text=True,
                                    stderr=subprocess.DEVNULL)
    peer = {"[kernel]": 0.0}
    for share, level, symbol in re.findall(r"^ +([\d.]+)% +\[(.)\] (\S+)", table, re.MULTILINE):
        key = "[kernel]" if level == "k" else symbol
        peer[key] = peer.get(key, 0) + float(share)
    profile = answer("explain", "-r", "1", "--warmup", "0", "--limit", "40", "--shell", loop)
    samples = int(profile["total"]["costs"][0]["samples"])
    own = {row["name"].split("(")[0]: 100 * int(row["costs"][0]["samples"]) / samples
           for row in reversed(profile["functions"])}
    gaps = [abs(share - peer[function]) for function, share in own.items() if function in peer]
    print(f"{name}: {len(gaps)} of our first 40 rows are named alike by perf, "
          f"and their shares differ by at most {max(gaps):.2f} points")
    return max(gaps) <= 2


def long_recordings(locked_bytes: int) -> bool:
    """Two busy threads, within the locked memory of a user with that limit. The usual one is 8M."""
    peaks, lost = [], 0
    for budget in (5, 40):
        busy = subprocess.Popen(["timeout", "60", "xz", "-T2", "-0", "-c", "/dev/urandom"],
                                stdout=subprocess.DEVNULL)
        watcher = subprocess.Popen(
            ["prlimit", f"--memlock={locked_bytes}", "setpriv", "--bounding-set=-ipc_lock",
             COUNTERCTL, "explain", "--json", "--pid", str(busy.pid), "--budget", f"{budget}s"],
            stdout=subprocess.PIPE)
        assert watcher.stdout
        profile = json.load(watcher.stdout)
        peaks.append(os.wait4(watcher.pid, 0)[2].ru_maxrss / 1024)
        busy.terminate()
        busy.wait()
        lost += int(profile["sides"][0]["lost_samples"])
        print(f"xz -T2 for {budget} s, ulimit -l {locked_bytes >> 10}: "
              f"{profile['total']['costs'][0]['samples']} samples, "
              f"{profile['sides'][0]['lost_samples']} lost, {peaks[-1]:.0f} MB")
    return lost == 0 and peaks[1] <= 1.2 * peaks[0]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["COUNTERS_STATE_DIR"] = folder
        commands = programs()
        met = [is_met for name, command in commands.items() for is_met in
               (added_time(name, command), slowdown(name, command), shares(name, command))]
        # The worst case has no target: each switch between threads costs two records.
        slowdown("two processes that only wake each other", [STACKS, "chatter", "20000"], cores=1)
        return int(not all([*met, long_recordings(8 << 20), long_recordings(0)]))


if __name__ == "__main__":
    sys.exit(main())
