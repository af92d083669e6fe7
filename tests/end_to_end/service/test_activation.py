"""countersd's side of systemd's protocols, with the test in the place of systemd."""
import os
import select
import socket
import sys
import time

import pytest

from harness import ENDLESS, QUICK, finish, until

# Becomes the daemon, with the descriptors that it was given moved to 3 and up.
LAUNCHER = """
import fcntl, os, sys
passed = [fcntl.fcntl(int(number), fcntl.F_DUPFD_CLOEXEC, 100) for number in sys.argv[1].split()]
for place, descriptor in enumerate(passed, 3):
    os.dup2(descriptor, place)
for name in ("LISTEN_PID", "WATCHDOG_PID"):
    os.environ.setdefault(name, str(os.getpid()))
os.environ["LISTEN_FDS"] = str(len(passed))
os.execv(sys.argv[2], sys.argv[2:])
"""


class Supervisor:
    def __init__(self, site):
        self.site = site
        self.sockets = []
        self.notices = self.bind("notify", socket.SOCK_DGRAM)
        self.notices.settimeout(60)
        self.listener = self.listen("socket")
        self.unused_socket = site.folder / "unused"
        site.environment["COUNTERS_SOCKET"] = str(site.socket)

    def bind(self, name, kind):
        self.sockets.append(socket.socket(socket.AF_UNIX, kind))
        self.sockets[-1].bind(str(self.site.folder / name))
        return self.sockets[-1]

    def listen(self, name):
        listener = self.bind(name, socket.SOCK_STREAM)
        listener.listen()
        return listener

    def start(self, *passed, **variables):
        numbers = [each.fileno() for each in passed or [self.listener]]
        return self.site.spawn(
            sys.executable, "-c", LAUNCHER, " ".join(map(str, numbers)),
            self.site.bin / "countersd", "--socket", self.unused_socket, pass_fds=numbers,
            env={"NOTIFY_SOCKET": self.notices.getsockname(), **variables})

    def notice(self):
        return self.notices.recv(4096).decode()

    def pending_notices(self):
        self.notices.setblocking(False)
        found = []
        with pytest.raises(BlockingIOError):
            while True:
                found.append(self.notice())
        self.notices.settimeout(60)
        return found


@pytest.fixture
def supervisor(site):
    made = Supervisor(site)
    yield made
    for each in made.sockets:
        each.close()


def stop(daemon):
    daemon.terminate()
    return finish(daemon)


def test_a_client_that_comes_before_the_daemon_is_served(site, supervisor):
    client = site.start(*QUICK)
    assert select.select([supervisor.listener], [], [], 60)[0]
    daemon = supervisor.start()
    assert "scalar" in finish(client).stdout
    status = site.json("status")
    assert (status["pid"], status["socket"]) == (daemon.pid, str(site.socket))
    assert not supervisor.unused_socket.exists()
    stop(daemon)


def test_the_socket_and_the_store_outlast_a_restart(site, supervisor):
    daemon = supervisor.start()
    run = site.json(*QUICK)
    stop(daemon)
    daemon = supervisor.start()
    assert site.json("show", "last") == run
    stop(daemon)


def test_readiness_and_stopping_are_announced(site, supervisor):
    daemon = supervisor.start()
    assert supervisor.notice() == "READY=1"
    assert (site.state / "runs.db").exists()
    stop(daemon)
    assert supervisor.pending_notices() == ["STOPPING=1"]


def test_a_daemon_that_cannot_read_its_store_is_never_ready(site, supervisor):
    site.state.mkdir()
    (site.state / "runs.db").write_text("no database" * 100)
    finish(supervisor.start(), status=1)
    assert supervisor.pending_notices() == []


def test_the_watchdog_is_fed_within_its_limit_during_a_run(site, supervisor):
    daemon = supervisor.start(WATCHDOG_USEC="2000000")
    assert supervisor.notice() == "READY=1"
    site.json(*ENDLESS, "--detach")
    until(site.workers)
    supervisor.pending_notices()
    supervisor.notices.settimeout(2)
    began = time.monotonic()
    assert [supervisor.notice() for _ in range(3)] == ["WATCHDOG=1"] * 3
    assert time.monotonic() - began > 1, "it wakes more often than it has to"
    assert site.workers()
    stop(daemon)


def test_a_socket_and_a_watchdog_for_another_process_are_left_alone(supervisor):
    other = str(os.getpid())
    daemon = supervisor.start(LISTEN_PID=other, WATCHDOG_PID=other, WATCHDOG_USEC="20000")
    assert supervisor.notice() == "READY=1"
    assert supervisor.unused_socket.is_socket()
    time.sleep(0.2)
    stop(daemon)
    assert supervisor.pending_notices() == ["STOPPING=1"]


@pytest.mark.parametrize("wrong", ["two", "datagram", "not listening"])
def test_a_wrong_socket_unit_is_explained(supervisor, wrong):
    if wrong == "two":
        passed = [supervisor.listener, supervisor.listen("second")]
    else:
        kind = socket.SOCK_DGRAM if wrong == "datagram" else socket.SOCK_STREAM
        passed = [supervisor.bind("wrong", kind)]
    assert "one Unix stream socket" in finish(supervisor.start(*passed), status=2).stderr


def test_an_inherited_journal_variable_does_not_hide_the_log(supervisor):
    daemon = supervisor.start(JOURNAL_STREAM="1:1")
    assert supervisor.notice() == "READY=1"
    assert "listening on" in stop(daemon).stderr
