#!/usr/bin/python3
"""What `--on HOST` and `--on slurm` cost, with the tests' sshd and cluster of two nodes.

Needs root, and scripts/test before it. Exits with 1 if a target is missed: over SSH at most one
connection and 100 ms more than here, on two nodes at most 0.6 of one node's time, and ten times the
results gathered in at most 15 times the time and memory.
"""
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
COUNTERCTL = str(TOP / "build/bin/counterctl")
TRIALS = 15


def seconds(*words: str) -> float:
    began = time.monotonic()
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.monotonic() - began


def over_ssh(name: str, sent: list[str], *arguments: str) -> bool:
    """A node has one CPU, and so has the local run."""
    here = ["taskset", "-c", str(min(os.sched_getaffinity(0))), COUNTERCTL, *arguments]
    login = [*shlex.split(os.environ["COUNTERS_SSH"]), "-T", "node1", "true"]
    trials = [(seconds(*here), seconds(*login),
               seconds(COUNTERCTL, "--on", "node1", *sent, *arguments)) for _ in range(TRIALS)]
    local, connection, remote = (1000 * statistics.median(column) for column in zip(*trials))
    print(f"{name}: {local:.0f} ms here and {remote:.0f} ms there, which is a connection of "
          f"{connection:.0f} ms and {remote - local - connection:.0f} ms more")
    return bool(remote - local - connection <= 100)


def write_suite(count: int, command: str) -> list[str]:
    Path("suite.toml").write_text("".join(
        f"[[benchmark]]\nname = 'case-{index:04}'\ncommand = '{command}'\n"
        for index in range(count)))
    return ["--suite", "suite.toml", "--no-simulate"]


def on_two_nodes() -> bool:
    suite = write_suite(30, "gzip -c /bin/sh")
    one, two = (seconds(COUNTERCTL, "--on", f"slurm:{partition}", "run", *suite)
                for partition in ("one", "both"))
    print(f"30 benchmarks: {one:.1f} s on one node and {two:.1f} s on two, or {two / one:.2f}")
    return two <= 0.6 * one


def detach(count: int, *options: str) -> Path:
    """The job's folder."""
    name = json.loads(subprocess.check_output(
        [COUNTERCTL, "--on", "slurm", "run", "--json", "--detach", *write_suite(count, "true"),
         *options], stderr=subprocess.DEVNULL))["id"]
    return Path(os.environ["XDG_CACHE_HOME"], "counters/jobs", name)


def gather(count: int, result: bytes) -> tuple[float, float]:
    """The tasks are held, and each benchmark gets a copy of one real result."""
    job = detach(count, "--budget", "30s", "--slurm-option=--hold")
    tasks = len(list((job / "tasks").iterdir()))
    for index in range(count):
        (job / f"results/{index}").write_bytes(result.replace(b"case-0000", b"case-%04d" % index))
    began = time.monotonic()
    waiter = subprocess.Popen([COUNTERCTL, "wait", job.name], stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(waiter.pid, 0)
    took, megabytes = time.monotonic() - began, usage.ru_maxrss / 1024
    assert status == 0
    print(f"gathering {count} benchmarks of {tasks} tasks, in {count * len(result) / 1e6:.1f} MB: "
          f"{took:.2f} s and {megabytes:.0f} MB")
    return took, megabytes


def gathering() -> bool:
    result = detach(1, "-r", "60") / "results/0"
    while not result.exists():
        time.sleep(0.1)
    small, large = (gather(count, result.read_bytes()) for count in (200, 2000))
    return all(much <= 15 * little for little, much in zip(small, large))


def main() -> int:
    if sys.argv[1:] != ["--inside"]:
        return subprocess.call([TOP / "tests/elsewhere/in_namespaces", sys.executable, "-B",
                                __file__, "--inside"])
    sys.path.append(str(TOP / "tests/elsewhere"))
    from machines import Machines
    machines = Machines(has_slurm=True, most_tasks=1000)
    try:
        os.chdir(machines.top)
        os.environ.update(machines.environment, COUNTERS_STATE_DIR=f"{machines.top}/store",
                          XDG_CACHE_HOME=f"{machines.top}/cache")
        shutil.copy("/bin/true", "program")
        Path("input").write_bytes(random.randbytes(20_000_000))
        brief = ["run", "--no-simulate", "-r"]
        return int(not all([
            over_ssh("3 samples", [], *brief, "3", "--", "true"),
            over_ssh("1,000 samples", [], *brief, "1000", "--", "true"),
            over_ssh("20 MB that were sent before", ["--send", "program", "--send", "input"],
                     *brief, "3", "--", "./program"),
            on_two_nodes(), gathering()]))
    finally:
        machines.close()


if __name__ == "__main__":
    sys.exit(main())
