"""Clients that are broken, greedy or many cost the others nothing."""
import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import ENDLESS, QUICK, needs_root, until
from wire import QUICK_SPEC, Client, Error, framed, request


def open_descriptors(site):
    return len(list(Path(f"/proc/{site.daemon.pid}/fd").iterdir()))


@pytest.mark.parametrize("sent, words", [
    (b"\xff\xff\xff\x7f", "past the limit of 1048576"),
    (b"\x80" * 11, "varint"),
    (framed(b"\xff\xff\xff"), "no counters.v1.Request"),
    (framed(b"\x12\x03\x0a\x01\xff"), "not UTF-8"),
])
def test_a_bad_frame_gets_an_error_and_ends_the_connection(served, sent, words):
    client = Client(served)
    client.socket.sendall(sent)
    assert words in client.receive().error.message
    assert client.receive() is None
    assert served.states() == {}


def test_a_request_from_a_newer_client_is_refused_not_half_understood(served):
    client = Client(served)
    for payload in (b"", b"\x1a\x03\xf8\x06\x01"):
        client.socket.sendall(framed(payload))
        assert "upgrade" in client.receive().error.message
    assert client.ask("list {}").HasField("runs")


def test_random_and_truncated_streams_leave_nothing_behind(served):
    before = open_descriptors(served)
    seeded = random.Random(7)
    whole = request(f"submit {{ {QUICK_SPEC} }}")
    for turn in range(200):
        client = Client(served)
        client.socket.sendall(seeded.randbytes(seeded.randrange(1, 300)) if turn % 2
                              else whole[:seeded.randrange(len(whole))])
        client.close()
    assert served.states() == {}
    until(lambda: open_descriptors(served) == before)


def test_a_client_that_closes_its_side_still_gets_its_answers(served):
    client = Client(served)
    client.socket.sendall(request("list {}") + request("status {}"))
    client.socket.shutdown(socket.SHUT_WR)
    assert client.receive().HasField("runs") and client.receive().HasField("status")


def test_clients_that_stall_or_never_read_are_dropped_and_others_served(site):
    site.start_daemon("--max-stall", "500ms")
    before = open_descriptors(site)
    stalled, deaf, idle = Client(site), Client(site), Client(site)
    stalled.socket.sendall(request("status {}")[:2])
    deaf.socket.sendall(request("status {}") * 20000)
    assert site.json(*QUICK)["state"] == "DONE"
    assert stalled.receive() is None
    until(lambda: open_descriptors(site) == before + 1)
    assert idle.ask("list {}").runs.runs


@needs_root
def test_one_users_limits_do_not_touch_another(site):
    site.start_daemon("--socket-mode", "666", "--max-connections", 2, "--max-queued", 3)
    holder, greedy, refused = Client(site), Client(site), Client(site)
    assert "2 connections, which is the limit" in refused.receive().error.message
    holder.lease("exclusive: true")
    greedy.detach(), greedy.detach()
    for asked in (f"submit {{ {QUICK_SPEC} }}", "lease {}"):
        assert greedy.ask(asked).error.code == Error.BUSY
    assert Client(site, 70001).detach()


def test_limits_on_time_and_memory_are_stated_and_held(site):
    site.start_daemon("--max-memory", "1M", "--max-run-time", "400ms", "--max-lease-time", "1m")
    limits = site.json("status")["limits"]
    assert (limits["run_memory_bytes"], limits["lease_duration"]) == ("1048576", "60s")
    assert "--max-memory" in site.ctl("run", "sum", "--size", "2M", status=2).stderr
    assert "at most 400ms" in site.ctl(*ENDLESS, status=2).stderr
    assert "the service's limit" in site.ctl("run", "sum", "-r", 9999, status=1).stderr
    assert "at most 1m" in Client(site).ask("lease { duration { seconds: 61 } }").error.message


def test_two_hundred_clients_query_during_a_run(served):
    run = served.json(*ENDLESS, "--detach")["id"]
    until(served.workers)

    def query(client):
        return (client.ask("list {}").runs.runs[0].id, client.ask("get { name: 'last' }").run.id,
                client.ask("status {}").status.queue[0].run.id)

    with ThreadPoolExecutor(200) as pool:
        assert set(pool.map(query, [Client(served) for _ in range(200)])) == {(run, run, run)}


def test_a_result_larger_than_a_frame_arrives_whole(served):
    printed = served.ctl("run", "sum", "--variant", "scalar", "--size", 64, "-r", 4000, "--json",
                         "-e", "cycles,instructions,faults,cs,minor-faults,major-faults").stdout
    assert json.loads(printed)["cases"][0]["metrics"]["wall-time"]["samples"] == 4000
    assert served.json("show", "last") == json.loads(printed)
    assert Client(served).ask("get { name: 'last' }").HasField("part")
