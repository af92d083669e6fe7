"""What a release stored, sent and documented still works. tests/released/record.py recorded it."""
import base64
import gzip
import json
import os
import re
import shlex
import shutil

import pytest
from google.protobuf.internal.decoder import _DecodeVarint
from google.protobuf.json_format import MessageToDict

from harness import BUILD, SANITIZED, SOURCE, finish, needs_root
from wire import Client, framed, service

RELEASE = SOURCE / "tests/released/0.1.0"
RECORDED = json.loads(gzip.decompress((RELEASE / "commands.json.gz").read_bytes()))
# What a result has only on some machines, or on some days.
BY_CHANCE = {"host", "evidence", "set_aside", "warnings", "note", "reason", "remedy", "low", "high",
             "cpu_model", "causes", "ratio", "p_value", "detectable", "scope", "frequency"}


@pytest.fixture
def upgraded(site):
    """Today's daemon, on the store that the release left."""
    site.state.mkdir(mode=0o700)
    (site.state / "runs.db").write_bytes(gzip.decompress((RELEASE / "runs.db.gz").read_bytes()))
    for name, text in RECORDED["files"].items():
        (site.folder / name).write_text(text)
    site.start_daemon()
    return site


def leaves(value, path=()):
    """Each number, text and flag within a JSON value, by its path."""
    if not isinstance(value, (dict, list)):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in leaves(item, (*path, key)).items()}


def fields(value):
    return {tuple(key for key in path if isinstance(key, str)) for path in leaves(value)
            if BY_CHANCE.isdisjoint(path)}


def assert_keeps_values(old, new):
    kept = {path: leaf for path, leaf in leaves(old).items() if path[-1] != "store"}  # A path.
    now = leaves(new)
    assert {path: now.get(path) for path in kept} == kept


def conversation(pieces):
    """Yields the sender and the bytes of each frame."""
    unread = {"client": b"", "daemon": b""}
    for sender, data in pieces:
        unread[sender] += base64.b64decode(data)
        while unread[sender]:
            length, start = _DecodeVarint(unread[sender], 0)
            if start + length > len(unread[sender]):
                break
            yield sender, unread[sender][start:start + length]
            unread[sender] = unread[sender][start + length:]


def replay(site, command):
    """Sends the release's own bytes, and yields each answer that it got with today's."""
    client = Client(site)
    for sender, frame in conversation(command["pieces"]):
        if sender == "client":
            client.socket.sendall(framed(frame))
        elif not (old := service.Response.FromString(frame)).HasField("progress"):
            yield old, client.answer()
    client.close()


def print_today(site, command):
    return site.json(*shlex.split(command["line"]), status=command["status"])


@needs_root
def test_stored_runs_are_printed_with_every_value(upgraded):
    for command in RECORDED["reading"]:
        assert_keeps_values(command["printed"], print_today(upgraded, command))


@needs_root
def test_stored_runs_are_sent_with_every_value(upgraded):
    answers = [pair for command in RECORDED["reading"] for pair in replay(upgraded, command)]
    assert len(answers) >= len(RECORDED["reading"])
    for old, new in answers:
        assert_keeps_values(MessageToDict(old), MessageToDict(new))


@needs_root
def test_commands_print_every_field(upgraded):
    for command in RECORDED["working"]:
        assert fields(command["printed"]) <= fields(print_today(upgraded, command)), command["line"]


@needs_root
def test_the_released_clients_requests_get_the_same_kinds_of_answer(upgraded):
    for command in RECORDED["working"]:
        for old, new in replay(upgraded, command):
            assert new.WhichOneof("response") == old.WhichOneof("response"), (command["line"], new)
            assert new.run.state == old.run.state
            assert len(new.run.cases) == len(old.run.cases)


@pytest.mark.skipif(SANITIZED, reason="these programs are built without the sanitizers")
@pytest.mark.parametrize("program", sorted((RELEASE / "programs").iterdir()), ids=lambda p: p.name)
def test_the_documented_programs_build_and_count(site, program):
    compiler = {".c": (os.environ.get("CC", "cc"), "-std=c99"),
                ".cpp": (os.environ.get("CXX", "c++"), "-std=c++17")}[program.suffix]
    library = BUILD / "libcounters"
    shutil.copy(program, site.folder)
    finish(site.spawn(*compiler, "-Wall", "-Wextra", "-Werror", f"-I{SOURCE}/libcounters/include",
                      program.name, f"-L{library}", f"-Wl,-rpath,{library}", "-lcounters",
                      "-lbenchmark", "-pthread", "-o", "program"))
    quickly = ["--benchmark_min_time=0.01"] if "benchmark" in program.name else []
    printed = finish(site.spawn("./program", *quickly)).stdout
    assert re.search(r"wall-time +[0-9,]+ ns|page-faults=", printed)
