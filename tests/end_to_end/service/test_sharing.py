"""Several clients, users and services on one machine."""
import datetime
import json
import os
import time

from harness import ENDLESS, QUICK, finish, needs_root, until
from wire import QUICK_SPEC, Client, Error, schema

ADA, BO = 70001, 70002


def test_runs_go_in_parallel_on_cores_of_their_own(two_cores, served):
    for _ in range(2):
        served.ctl(*ENDLESS, "--detach")
    until(lambda: len(served.workers()) == 2)
    first, second = (set(entry["cpus"]) for entry in served.json("status")["queue"])
    assert first.isdisjoint(second)
    until(lambda: all(os.sched_getaffinity(pid) in (first, second) for pid in served.workers()))


def test_a_detached_run_outlives_its_client(served):
    run = served.ctl(*QUICK, "--detach").stdout.strip()
    assert served.json("wait", run)["state"] == "DONE"
    assert served.json(*QUICK, "--detach")["state"] == "QUEUED"


def test_the_daemon_keeps_off_a_leased_core(two_cores, served):
    before = os.sched_getaffinity(served.daemon.pid)
    client = Client(served)
    leased = client.lease()
    assert os.sched_getaffinity(served.daemon.pid).isdisjoint(leased)
    assert client.ask("release {}").HasField("released")
    assert os.sched_getaffinity(served.daemon.pid) == before


def test_runs_stay_within_the_daemons_cpus(site):
    cpu = min(os.sched_getaffinity(0))
    site.start_daemon("--cpus", cpu)
    assert site.json(*QUICK)["cases"][0]["cpus"] == [cpu]
    assert f"choose from {cpu}" in site.ctl(*QUICK, "--cpu", cpu + 1, status=2).stderr
    outside = site.spawn(site.bin / "countersd", "--socket", "other", "--cpus", 8000)
    assert "outside the cpuset" in finish(outside, 2).stderr


def test_an_embedded_service_stays_within_its_affinity(site):
    cpu = min(os.sched_getaffinity(0))
    run = site.json(*QUICK, preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
    assert run["cases"][0]["cpus"] == [cpu]


def test_a_waiting_client_sees_its_place_and_starts_when_the_lease_ends(served):
    holder = Client(served)
    holder.lease("exclusive: true")
    ahead = served.json(*QUICK, "--detach", "--exclusive")["id"]
    waiting = served.start(*QUICK, "--json")
    assert waiting.stderr.readline().startswith("queued at place 2")
    holder.close()
    run = json.loads(waiting.stdout.read())
    moment = datetime.datetime.fromisoformat
    assert moment(run["started"]) >= moment(served.json("show", ahead)["finished"])


def test_a_lease_ends_when_its_time_is_up(served):
    holder, successor = Client(served), Client(served)
    granted = holder.ask("lease { placement { exclusive: true } duration { nanos: 200000000 } }")
    assert granted.lease.cpus
    assert successor.lease()
    assert holder.receive().error.code == Error.TIMEOUT
    assert holder.receive() is None


def test_a_request_that_is_given_up_leaves_the_queue(served):
    holder, lessee, submitter = Client(served), Client(served), Client(served)
    holder.lease("exclusive: true")
    assert "holds a lease" in holder.ask("lease {}").error.message
    assert lessee.queue_for("lease {}").queue_position == 1
    assert submitter.queue_for(f"submit {{ {QUICK_SPEC} }}").queue_position == 2
    assert lessee.ask("abandon {}").error.code == Error.STOPPED
    assert submitter.receive().progress.queue_position == 1
    submitter.close()
    until(lambda: list(served.states().values()) == ["CANCELLED"])


def test_services_with_different_stores_never_share_a_core(two_cores, served, make_site):
    holder = Client(served)
    cpu, = holder.lease()
    other = make_site()
    assert other.json(*QUICK)["cases"][0]["cpus"] != [cpu]
    waiting = other.start(*QUICK, "--cpu", cpu)
    assert "is held by countersd (process" in waiting.stderr.readline()
    holder.close()
    assert waiting.wait(60) == 0


def test_the_wait_for_another_service_is_bounded(served, make_site):
    holder = Client(served)
    holder.lease("exclusive: true")
    other = make_site()
    other.start_daemon("--max-lock-wait", "200ms")
    assert "were not free for 200ms" in other.ctl(*QUICK, status=1).stderr


@needs_root
def test_users_take_turns(served):
    holder = Client(served)
    holder.lease("exclusive: true")
    ada, bo = Client(served, ADA), Client(served, BO)
    first, second, third, other = ada.detach(), ada.detach(), ada.detach(), bo.detach()
    queue = holder.ask("status {}").status.queue
    assert [entry.run.id for entry in queue[1:]] == [first, other, second, third]


@needs_root
def test_a_user_reaches_only_their_own_runs_and_root_all(served):
    root, ada, bo = Client(served), Client(served, ADA), Client(served, BO)
    root.lease("exclusive: true")
    run = ada.detach()
    for verb in ("get", "wait", "cancel", "remove"):
        for name in (run, "last"):
            assert bo.ask(f"{verb} {{ name: '{name}' }}").error.code == Error.NOT_FOUND
    assert not bo.ask("list { label: 'private' }").runs.runs
    seen = bo.ask("status {}").status
    assert [entry.state for entry in seen.queue] == [schema.RUNNING, schema.QUEUED]
    assert run not in str(seen) and "private" not in str(seen) and str(ADA) not in str(seen.queue)
    assert ada.ask("status {}").status.queue[1].run.id == run
    assert [each.uid for each in root.ask("list {}").runs.runs] == [ADA]
    assert root.ask(f"cancel {{ name: '{run}' }}").summary.state == schema.CANCELLED
    assert ada.ask("remove { name: 'last' }").summary.id == run


def test_by_default_only_the_owner_may_connect_or_read(site):
    site.start_daemon(umask=0, env={"A_TOKEN": "value-of-the-token"})
    site.ctl(*QUICK, env={"A_TOKEN": "value-of-the-token"})
    for path in (site.socket, site.state, *site.state.iterdir()):
        assert path.stat().st_mode & 0o077 == 0, path
        assert not path.is_file() or b"value-of-the-token" not in path.read_bytes()


def test_a_run_that_waits_its_turn_is_not_failed_by_another_service(two_cores, site, make_site):
    site.start_daemon("--max-lock-wait", "1ms")
    own = Client(site)
    own.lease()
    other = make_site()
    other.start_daemon()
    strangers = [Client(other) for _ in os.sched_getaffinity(0)]
    for stranger in strangers:
        stranger.send("lease {}")
    until(lambda: [entry.queue_position for entry in Client(other).ask("status {}").status.queue
                   ].count(1))
    run = own.detach()
    time.sleep(0.5)
    own.close()
    assert site.json("wait", run)["state"] == "DONE"


def test_the_doctor_keeps_off_leased_cores(served):
    holder = Client(served)
    holder.lease("exclusive: true")
    clock, = (check for check in served.json("doctor")["checks"] if check["name"] == "clock")
    assert clock["outcome"] == "UNKNOWN" and "would disturb" in clock["finding"]
    assert "would disturb" in served.ctl("doctor", "--verify", status=1).stderr


@needs_root
def test_another_user_cannot_have_the_daemon_open_a_probe(served):
    response = Client(served, ADA).ask("submit { spec { sum {} events: 'uprobe/config1=0/' } }")
    assert "does not open uprobe/" in response.error.message


@needs_root
def test_a_folder_made_for_a_shared_socket_lets_others_through(site):
    site.socket = site.folder / "team/socket"
    site.start_daemon("--socket-mode", "666", umask=0o077)
    assert Client(site, ADA).ask("list {}").HasField("runs")
