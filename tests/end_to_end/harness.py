"""Runs the built programs in a scratch folder of their own."""
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("COUNTERS_BUILD_DIR", SOURCE / "build"))
SANITIZED = os.environ.get("COUNTERS_SANITIZE") == "1"
NOBODY = 65534
WORKLOAD = str(BUILD / "test-bin/workload")

QUICK = ("run", "sum", "--variant", "scalar", "--size", "4K", "-r", "3")
LONG = ("run", "sum", "--variant", "scalar", "-r", "99999")
ENDLESS = ("run", "sum", "--variant", "scalar", "--budget", "10m")

needs_translator = pytest.mark.skipif(
    not (BUILD / "libexec/counters/counters-translator").exists(),
    reason="the translator needs x86-64 and Zydis")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="acting as other users needs root")


def until(condition, patience=60, pause=0.01):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
    return value


class Site:
    """A user's view: a store, perhaps a daemon, and the processes started for them."""

    def __init__(self, folder):
        self.folder = folder
        self.bin = BUILD / "bin"
        self.state = folder / "state"
        self.socket = folder / "socket"
        self.uid = None
        self.daemon = None
        self.processes = []
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "COUNTERS_STATE_DIR": str(self.state),
            "COUNTERS_TEST_SITE": str(folder),
        }

    def spawn(self, *command, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "cwd": self.folder, **options}
        if self.uid is not None:
            options.update(user=self.uid, group=self.uid, extra_groups=[])
        variables = {**self.environment, **(env or {})}
        process = subprocess.Popen(
            [str(part) if isinstance(part, int) else part for part in command], text=True,
            env={name: value for name, value in variables.items() if value is not None}, **options)
        self.processes.append(process)
        return process

    def start(self, *arguments, **options):
        return self.spawn(self.bin / "counterctl", *arguments, **options)

    def ctl(self, *arguments, status=0, **options):
        return finish(self.start(*arguments, **options), status)

    def json(self, command, *arguments, **options):
        return json.loads(self.ctl(command, "--json", *arguments, **options).stdout)

    def start_daemon(self, *arguments, **options):
        log = self.folder / "daemon.log"
        with log.open("w") as output:
            self.daemon = self.spawn(self.bin / "countersd", "--socket", self.socket, *arguments,
                                     stdout=output, stderr=output, **options)
        until(lambda: "listening" in log.read_text() or self.daemon.poll() is not None)
        assert self.daemon.poll() is None, log.read_text()
        self.environment["COUNTERS_SOCKET"] = str(self.socket)

    def stop_daemon(self, how=signal.SIGTERM):
        self.daemon.send_signal(how)
        status = self.daemon.wait(60)
        expected = -how if how == signal.SIGKILL else 0
        assert status == expected, (self.folder / "daemon.log").read_text()
        self.daemon = None
        del self.environment["COUNTERS_SOCKET"]

    def states(self):
        return {run["id"]: run["state"] for run in self.json("list", "--limit", 5000)["runs"]}

    def descendants(self, name):
        """The ids of the live processes of that name that descend from this site's."""
        mark = f"COUNTERS_TEST_SITE={self.folder}\0".encode()
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if ((process / "comm").read_text() == name[:15] + "\n"
                        and mark in (process / "environ").read_bytes()):
                    found.append(int(process.name))
            except OSError:
                continue
        return found

    def workers(self):
        return self.descendants("counters-worker")

    def close(self):
        try:
            if self.daemon:
                self.stop_daemon()
        finally:
            for process in self.processes:
                if process.poll() is None:
                    process.kill()
                    process.wait()


def finish(process, status=0):
    """Waits for the process; a status of None takes any."""
    stdout, stderr = process.communicate(timeout=600)
    assert status in (None, process.returncode), f"{process.returncode}: {stdout}\n{stderr}"
    assert "Sanitizer" not in (stderr or "") and "runtime error" not in (stderr or ""), stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def deciding(comparison):
    """The rows that decide, by their names."""
    return {row["name"]: row for row in comparison["rows"] if row["decides"]}


def unmatched(comparison):
    return {(each["name"], each.get("side")): each.get("failure")
            for each in comparison["unmatched"]}


def kept(case):
    return [sample for sample in case["samples"] if "set_aside" not in sample]


def median(case, metric):
    return case["metrics"][metric]["median"]
