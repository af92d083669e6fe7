"""examples/python_client against a real daemon, with nothing of ours but the installed schema."""
import re
import shutil
import subprocess
import sys
import textwrap

import pytest

from harness import BUILD, QUICK, SOURCE, finish, median

PRELUDE = """
import os, time
from counters.v1.run_pb2 import *
from counters.v1.service_pb2 import *
from counters_client import *
SOCKET = os.environ["COUNTERS_SOCKET"]
QUICK = RunSpec(sum=SumSpec(variants=["scalar"], sizes=[4096]), repeat=3)
def refusal(call, *arguments):
    try:
        call(*arguments)
    except ServiceError as error:
        return error.code
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--component", "proto", "--prefix", prefix],
                   check=True)
    folder = shutil.copytree(SOURCE / "examples/python_client", prefix / "example")
    subprocess.run(["protoc", f"-I{prefix}/share/counters/proto", "--python_out=.",
                    *prefix.glob("share/counters/proto/counters/v1/*.proto")],
                   cwd=folder, check=True)
    return folder


@pytest.fixture
def python(site, example):
    def run(*arguments, status=0):
        assert site.daemon, "without one, the example would turn to the system's socket"
        return finish(site.spawn(sys.executable, *arguments, cwd=example), status)

    return run


@pytest.fixture
def script(python):
    """Runs a program that uses the example's Client, and fails if one of its asserts does."""
    return lambda text: python("-c", PRELUDE + textwrap.dedent(text))


def test_it_prints_the_run_that_counterctl_shows(served, python):
    printed = python("example.py", "sum", "--size", 4096, "--repeat", 3).stdout
    run = served.json("show", "last")
    assert f"run {run['id']} is DONE" in printed
    case = run["cases"][0]
    source, value = re.search(r"instructions +(\w+) +(\S+)", printed).groups()
    assert source == case["metrics"]["instructions"]["source"]
    assert float(value) == pytest.approx(median(case, "instructions"))
    assert python("example.py", "list").stdout.split()[:2] == [run["id"], "DONE"]


def test_it_reports_a_refusal(served, python):
    assert "INVALID: " in python("example.py", "sum", "--size", 1 << 50, status=1).stderr


def test_it_runs_code_on_the_leased_core(served, python):
    printed = python("example.py", "time", "import os; print(*os.sched_getaffinity(0))").stdout
    pinned, result = printed.splitlines()
    assert result.endswith(f" s on CPU {pinned}")


def test_pages_join_up(served, script):
    ids = [served.json(*QUICK)["id"] for _ in range(3)]
    printed = script("print(*(run.id for run in Client(SOCKET).runs(page_size=2)))").stdout
    assert printed.split() == ids[::-1]


def test_parts_join_up(served, script):
    script("""
        client = Client(SOCKET)
        spec = RunSpec(sum=SumSpec(variants=["scalar"], sizes=[64]), repeat=4000,
                       events=["cycles,instructions,faults,cs,minor-faults,major-faults"])
        run = client.run(spec).run
        assert run.ByteSize() > client.ask(Request(status=Empty())).status.limits.frame_bytes
        assert run.state == DONE and len(run.cases[0].samples) >= 4000
        assert client.get(run.id) == run
    """)


def test_a_detached_run_outlives_its_connection(served, script):
    script("""
        client = Client(SOCKET)
        name = client.ask(Request(submit=SubmitRequest(spec=QUICK, detach=True))).accepted.id
        client.close()
        client = Client(SOCKET)
        assert client.ask(Request(wait=RunName(name=name))).run.state == DONE
        assert client.ask(Request(cancel=RunName(name=name))).summary.state == DONE
        assert client.ask(Request(remove=RunName(name=name))).summary.id == name
        assert refusal(client.get, name) == "NOT_FOUND"
    """)


def test_abandoning_ends_as_documented(served, script):
    script("""
        holder = Client(SOCKET)
        holder.ask(Request(lease=LeaseRequest(placement=Placement(exclusive=True))))
        client = Client(SOCKET, lambda progress: client.abandon())
        assert client.run(QUICK).run.state == CANCELLED
        assert refusal(client.ask, Request(lease=LeaseRequest())) == "STOPPED"
        client.abandon()
        assert client.get("last").state == CANCELLED
    """)


def test_a_client_executes_a_command_as_documented(served, script):
    script("""
        client = Client(SOCKET)
        spec = RunSpec(command=CommandSpec(commands=[Command(arguments=[b"true"])], directory=b"/"))
        def send_result(run):
            data = run.SerializeToString()
            client._send(Request(result=Part(data=data[:3])))
            return client.ask(Request(result=Part(data=data[3:], last=True))).run

        lease = client.ask(Request(submit=SubmitRequest(spec=spec))).lease
        run = send_result(Run(id="mine", state=DONE, cases=[Case(name="true", cpus=lease.cpus)]))
        assert (run.id, run.state, run.cases[0].cpus) == (lease.run_id, DONE, lease.cpus)

        assert client.ask(Request(submit=SubmitRequest(spec=spec))).HasField("lease")
        assert client.ask(Request(abandon=Empty())).HasField("stop")
        assert send_result(Run(error=Error(code=Error.STOPPED))).state == CANCELLED

        name = client.ask(Request(submit=SubmitRequest(spec=spec))).lease.run_id
        client.close()
        assert Client(SOCKET).ask(Request(wait=RunName(name=name))).run.state == INTERRUPTED
    """)


def test_a_lease_that_ran_out_is_noticed(site, python):
    site.start_daemon("--max-lease-time", "50ms")
    stderr = python("example.py", "time", "import time; time.sleep(2)", status=1).stderr
    assert "TIMEOUT: the lease ended" in stderr


def test_a_connection_past_the_limit_learns_why(site, script):
    site.start_daemon("--max-connections", 1)
    script("""
        first, second = Client(SOCKET), Client(SOCKET)
        assert refusal(second.get, "last") == "BUSY"
        assert refusal(first.get, "last") == "NOT_FOUND"
    """)


def test_the_documented_bytes_are_a_request(served, script):
    page = (SOURCE / "docs/protocol.md").read_text()
    frame = bytes.fromhex(re.search(r"^((?:[0-9a-f]{2} )+) ", page, re.MULTILINE)[1])
    script(f"""
        client = Client(SOCKET)
        client._socket.sendall({frame!r})
        assert client._receive().status.socket == SOCKET
    """)


def test_the_page_covers_every_request_and_error(served, script):
    page = (SOURCE / "docs/protocol.md").read_text()
    names = script("print(*Request.DESCRIPTOR.fields_by_name, *Error.Code.keys()[1:])").stdout
    assert [name for name in names.split() if f"| `{name}`" not in page] == []
