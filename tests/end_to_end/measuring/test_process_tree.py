"""Nothing that a command starts outlives its lease."""
import json
import os
import signal

import pytest

from harness import QUICK, finish, needs_root, until
from wire import Client, Error, framed, schema, service

# One sleeper stays in the group, one leaves it and is orphaned, and one is the command itself.
TREE = ("--", "sh", "-c", "trap '' INT TERM; sleep 600 & (setsid sleep 600 &); exec sleep 600")
COMMAND = "spec { command { commands { arguments: 'true' } directory: '/' } }"


def start_tree(site, *options):
    client = site.start("run", *options, *TREE, start_new_session=True)
    until(lambda: len(site.descendants("sleep")) == 3)
    return client


def test_a_timeout_ends_the_tree(either):
    assert "timed out" in either.ctl("run", "--timeout", "1s", *TREE, status=1).stderr
    assert either.descendants("sleep") == []


def test_a_timeout_says_what_hung(either):
    hanging = ("sh", "-c", "echo why >&2; sleep 9")
    result = either.ctl("run", "--timeout", "2s", "--", *hanging, status=1)
    assert "during sh -c" in result.stderr and "\n  why" in result.stderr


def test_a_timeout_holds_while_the_client_is_suspended(site):
    client = start_tree(site, "--timeout", "3s")
    client.send_signal(signal.SIGSTOP)
    until(lambda: not site.descendants("sleep"))
    client.send_signal(signal.SIGCONT)
    finish(client, 1)


def test_ctrl_c_ends_the_tree(either):
    client = start_tree(either)
    os.killpg(client.pid, signal.SIGINT)
    assert "CANCELLED" in finish(client, -signal.SIGINT).stdout
    assert either.descendants("sleep") == []


def test_cancel_ends_the_tree(either):
    client = start_tree(either)
    assert either.json("cancel", "last")["state"] == "CANCELLED"
    assert either.descendants("sleep") == []
    finish(client, 1)


def test_after_kill_9_of_the_client_the_tree_is_gone_before_the_lease_is(served):
    client = start_tree(served, "--exclusive")
    successor = Client(served)
    successor.queue_for("lease {}")
    os.killpg(client.pid, signal.SIGKILL)
    assert successor.answer().HasField("lease")
    assert served.descendants("sleep") == []
    assert "lost its lease" in served.json("show", "last")["error"]["message"]
    assert list(served.states().values()) == ["INTERRUPTED"]


def test_after_kill_9_of_an_embedding_client_the_tree_ends(site):
    os.killpg(start_tree(site).pid, signal.SIGKILL)
    until(lambda: not site.descendants("sleep"))
    assert list(site.states().values()) == ["INTERRUPTED"]


def test_a_killed_launcher_leaves_nothing(site):
    client = start_tree(site)
    os.kill(*site.descendants("counters-launcher"), signal.SIGKILL)
    assert "launcher was killed" in finish(client, 1).stderr
    assert site.descendants("sleep") == []


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_losing_the_daemon_ends_the_tree_and_marks_the_run(served, how):
    client = start_tree(served)
    served.stop_daemon(how)
    finish(client, 1)
    assert served.descendants("sleep") == []
    assert list(served.states().values()) == ["INTERRUPTED"]


def test_a_suspended_client_loses_its_lease_and_its_tree(served):
    client = start_tree(served)
    client.send_signal(signal.SIGSTOP)
    assert served.json("cancel", "last")["state"] == "CANCELLED"
    until(lambda: not served.descendants("sleep"))
    client.send_signal(signal.SIGCONT)
    finish(client, 1)


def test_what_a_command_leaves_running_is_ended_and_reported(site):
    run = site.json("run", "-r", 2, "--", "sh", "-c", "setsid sleep 600 &")
    assert "processes-left" in [warning["code"] for warning in run["warnings"]]
    assert site.descendants("sleep") == []


def test_children_of_the_shell_that_counterctl_replaced_are_left_alone(site):
    line = f"sleep 600 >/dev/null 2>&1 & exec {site.bin}/counterctl run -r 1 -- true"
    finish(site.spawn("sh", "-c", line))
    bystander, = site.descendants("sleep")
    os.kill(bystander, signal.SIGKILL)


def test_a_counterctl_within_a_command_shares_the_lease(either):
    inner = f"{either.bin}/counterctl {' '.join(QUICK)} --exclusive --json >inner.json"
    for cores in (("--cores", 1), ()):
        outer = either.json("run", "-r", 1, "--warmup", 0, "--exclusive", "--timeout", "1m", *cores,
                            "--shell", "--", inner)
        cpu, = json.loads((either.folder / "inner.json").read_text())["cases"][0]["cpus"]
        assert cpu in outer["cases"][0]["cpus"]


def test_a_detached_command_has_its_clients_folder_and_environment(served):
    folder = served.folder / "elsewhere"
    folder.mkdir()
    run = served.ctl("run", "--detach", "-r", 1, "--shell", "--", "echo $WORD $(umask) >seen",
                     cwd=folder, env={"WORD": "secret-value"}, umask=0o027).stdout.strip()
    assert served.json("wait", run)["state"] == "DONE"
    assert (folder / "seen").read_text() == "secret-value 0027\n"
    for file in (served.folder / "daemon.log", *served.state.iterdir()):
        assert b"secret-value" not in file.read_bytes()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_detached_commands_are_interrupted_by_a_restart(served, how):
    served.ctl("run", "--detach", "--exclusive", *TREE)
    served.ctl("run", "--detach", "--", "touch", "started")
    until(lambda: len(served.descendants("sleep")) == 3)
    served.stop_daemon(how)
    until(lambda: not served.descendants("sleep"))
    served.start_daemon()
    assert list(served.states().values()) == ["INTERRUPTED"] * 2
    assert not (served.folder / "started").exists()


def test_cancelling_a_detached_command_ends_its_tree(served):
    served.ctl("run", "--detach", *TREE)
    until(lambda: len(served.descendants("sleep")) == 3)
    served.ctl("cancel", "last")
    assert served.descendants("sleep") == []


@needs_root
def test_the_daemon_executes_no_command_of_another_user(served, unprivileged):
    response = Client(served, 70001).ask(f"submit {{ {COMMAND} detach: true }}")
    assert "only that user's commands" in response.error.message
    assert "another user's" in unprivileged.ctl("run", "--detach", "--", "true", status=2).stderr
    result = unprivileged.ctl("run", "-r", 1, "--show-output", "--", "id", "-u")
    assert result.stdout.startswith(f"{unprivileged.uid}\n")


def test_a_clients_result_cannot_change_whose_run_it_is(served):
    client = Client(served)

    def answer_with(data):
        accepted = client.ask(f"submit {{ {COMMAND} label: 'true' }}").accepted
        assert client.answer().lease.run_id == accepted.id
        request = service.Request(result=service.Part(data=data, last=True))
        client.socket.sendall(framed(request.SerializeToString()))
        run = client.answer().run
        assert (run.id, run.label) == (accepted.id, "true")
        return run

    forged = schema.Run(id="other", label="other", state=schema.DONE)
    assert answer_with(forged.SerializeToString()).state == schema.DONE
    for data in (b"\xff", schema.Run(state=schema.QUEUED).SerializeToString()):
        assert answer_with(data).error.code == Error.INVALID


def test_kill_9_of_client_and_launcher_together_ends_the_grandchildren(site):
    client = site.start("run", "--", "sh", "-c", "(sleep 600 & sleep 600) & sleep 600")
    until(lambda: len(site.descendants("sleep")) == 3)
    launcher, = site.descendants("counters-launcher")
    for process in (client.pid, launcher):
        os.kill(process, signal.SIGSTOP)
    for process in (launcher, client.pid):
        os.kill(process, signal.SIGKILL)
    until(lambda: not site.descendants("sleep"))
