"""Nothing that was acknowledged is lost."""
import contextlib
import json
import random
import resource
import shutil
import signal
import sqlite3
import threading

from harness import ENDLESS, QUICK, finish, until
from wire import QUICK_SPEC, Client, schema


def stored_states(site):
    """Reads a copy, so that the next daemon meets the files as the last one left them."""
    copy = shutil.copytree(site.state, site.folder / "copy")
    with contextlib.closing(sqlite3.connect(copy / "runs.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        rows = database.execute(
            "SELECT id, state, data FROM runs LEFT JOIN run_data ON run = number").fetchall()
    shutil.rmtree(copy)
    assert all(schema.Run.FromString(data).state == state for _, state, data in rows)
    return {run: schema.State.Name(state) for run, state, _ in rows}


def work_until_killed(site, backlog, accepted, results):
    with contextlib.suppress(ConnectionError):
        client = Client(site)
        while True:
            while backlog < 3:
                response = client.ask(f"submit {{ {QUICK_SPEC} detach: true }}")
                if response is None:
                    return
                accepted.append(response.accepted.id)
                backlog += 1
            response = client.ask(f"wait {{ name: '{accepted[-backlog % len(accepted)]}' }}")
            if response is None:
                return
            results[response.run.id] = response.run
            backlog -= 1


def test_a_hundred_kills_at_seeded_moments(site):
    seeded = random.Random(8)
    accepted, results, states, was_running = [], {}, {}, set()
    for _ in range(100):
        site.start_daemon()
        # A third of the kills fall among the first submissions.
        moment = seeded.uniform(0, seeded.choice([0.02, 0.3, 0.6]))
        killer = threading.Timer(moment, site.daemon.kill)
        killer.start()
        work_until_killed(site, sum(states[run] == "QUEUED" for run in accepted), accepted, results)
        killer.join()
        site.stop_daemon(signal.SIGKILL)
        until(lambda: not site.workers(), patience=10)
        states = stored_states(site)
        assert states.keys() >= set(accepted)
        was_running |= {run for run, state in states.items() if state == "RUNNING"}

    site.start_daemon()
    client = Client(site)
    for run in states:
        final = client.ask(f"wait {{ name: '{run}' }}").run
        assert final.state == (schema.INTERRUPTED if run in was_running else schema.DONE)
        assert final == results.get(run, final)
    assert was_running and len(was_running) < len(states)


def test_sigterm_interrupts_the_running_run_and_keeps_the_queue(served):
    attached = served.start(*ENDLESS, "--exclusive")
    until(served.workers)
    queued = served.json(*QUICK, "--detach")["id"]
    waiting = served.start("wait", queued)
    assert "queued at place 1" in waiting.stderr.readline()
    served.stop_daemon()
    assert served.workers() == [] and not served.socket.exists()
    assert "INTERRUPTED" in finish(attached, 1).stdout
    assert "stays queued" in finish(waiting, 1).stderr
    assert served.states()[queued] == "QUEUED"
    assert "not running" in served.ctl("wait", queued, status=1).stderr
    served.start_daemon()
    assert served.json("wait", queued)["state"] == "DONE"


def test_a_run_left_for_the_daemon_can_be_cancelled_without_it(served):
    holder = Client(served)
    holder.lease("exclusive: true")
    queued = holder.detach()
    served.stop_daemon(signal.SIGKILL)
    assert served.json("cancel", queued)["state"] == "CANCELLED"


def test_a_run_is_interrupted_only_once_its_own_process_is_dead(site):
    client = site.start(*ENDLESS)
    until(site.workers)
    site.start_daemon()
    assert list(site.states().values()) == ["RUNNING"]
    client.kill()
    until(lambda: not site.workers())
    assert site.json("wait", "last", status=1)["state"] == "INTERRUPTED"


def test_a_client_is_told_when_its_daemon_dies(served):
    client = served.start(*ENDLESS)
    until(served.workers)
    served.stop_daemon(signal.SIGKILL)
    assert "the service ended" in finish(client, 1).stderr


def test_a_second_daemon_leaves_a_live_socket_and_other_files_alone(served):
    second = served.spawn(served.bin / "countersd", "--socket", served.socket)
    assert "already listening" in finish(second, 1).stderr
    assert served.json("status")["pid"] == served.daemon.pid
    (served.folder / "notes").write_text("mine")
    assert "is no socket" in finish(served.spawn(served.bin / "countersd", "--socket", "notes"),
                                    2).stderr
    assert (served.folder / "notes").read_text() == "mine"


def test_many_first_commands_at_once_make_one_store(site):
    for client in [site.start(*QUICK) for _ in range(6)]:
        finish(client)
    assert list(site.states().values()) == ["DONE"] * 6


def limit_file_size(site, size):
    resource.prlimit(site.daemon.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_on_a_full_disk_the_client_still_prints_what_it_measured(served):
    before = served.json(*QUICK)["id"]
    limit_file_size(served, 1000)
    result = served.ctl(*QUICK, status=1)
    assert "scalar" in result.stdout and "is not stored" in result.stderr
    assert "free space" in served.ctl(*QUICK, "--detach", status=1).stderr
    assert served.states() == {before: "DONE"}


def test_a_result_that_met_a_full_disk_is_stored_once_there_is_room(served):
    holder = Client(served)
    holder.lease("exclusive: true")
    run = holder.detach()
    limit_file_size(served, 1000)
    holder.close()
    assert "is not stored" in served.ctl("wait", run, status=1).stderr
    limit_file_size(served, resource.RLIM_INFINITY)
    until(lambda: served.states() == {run: "DONE"})


def test_a_read_only_store_is_read_and_a_new_run_still_printed(unprivileged):
    before = unprivileged.json(*QUICK)["id"]
    for read_only in (unprivileged.state / "runs.db", unprivileged.state):
        mode = read_only.stat().st_mode
        read_only.chmod(mode & 0o555)
        result = unprivileged.ctl(*QUICK, status=1)
        assert "scalar" in result.stdout and "writable" in result.stderr
        assert unprivileged.json("show", "last")["id"] == before
        read_only.chmod(mode)
    assert unprivileged.json(*QUICK)["state"] == "DONE"


def test_a_store_of_a_newer_format_is_refused_untouched(site):
    site.ctl(*QUICK)
    with contextlib.closing(sqlite3.connect(site.state / "runs.db")) as database:
        database.execute("PRAGMA user_version = 99")
    before = {file: file.read_bytes() for file in site.state.iterdir()}
    daemon = site.spawn(site.bin / "countersd", "--socket", site.socket)
    for result in (finish(daemon, 1), site.ctl("list", status=1), site.ctl(*QUICK, status=1)):
        assert "format 99, which is newer" in result.stderr
    assert {file: file.read_bytes() for file in site.state.iterdir()} == before


def test_a_store_that_is_removed_under_the_daemon_is_made_anew(served):
    served.ctl(*QUICK)
    shutil.rmtree(served.state)
    run = served.json(*QUICK)["id"]
    served.stop_daemon()
    assert served.states() == {run: "DONE"}


def test_a_finished_run_outwaits_another_writer_of_the_store(either):
    before = either.json(*QUICK)["id"]
    with contextlib.closing(sqlite3.connect(either.state / "runs.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        client = either.start(*QUICK, "--label", "patient")
        assert any("another program is writing" in line for line in client.stderr)
        assert either.json("show", "last")["id"] == before
    assert "scalar" in finish(client).stdout
    assert either.json("show", "last")["label"] == "patient"


def test_giving_up_on_a_locked_store_still_prints_the_figures(site):
    site.ctl(*QUICK)
    with contextlib.closing(sqlite3.connect(site.state / "runs.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        client = site.start(*QUICK)
        assert any("another program is writing" in line for line in client.stderr)
        client.send_signal(signal.SIGINT)
        assert "scalar" in finish(client, -signal.SIGINT).stdout


def write_history(site, runs=60, cases=300):
    def document(run):
        rows = [{"name": f"BM_{case}", "run_type": "iteration", "iterations": 9, "time_unit": "ns",
                 "real_time": 5 + run, "cpu_time": 5} for case in range(cases)]
        return json.dumps({"context": {}, "benchmarks": rows})

    (site.folder / "history.json").write_text("".join(map(document, range(runs))))
    return "history.json"


def staged_runs(site):
    with contextlib.closing(sqlite3.connect(site.state / "runs.db")) as database:
        return database.execute("SELECT count(*) FROM runs WHERE state = 0").fetchone()[0]


def pause_import(site):
    """Returns an import that is under way, and the connection whose lock holds it there."""
    site.ctl(*QUICK)
    importer = site.start("import", write_history(site))
    until(lambda: staged_runs(site))
    # Try as often as our own writers do. SQLite's ten tries a second may miss every gap.
    database = sqlite3.connect(site.state / "runs.db", timeout=0.001)

    def has_lock():
        with contextlib.suppress(sqlite3.OperationalError):
            database.execute("BEGIN IMMEDIATE")
        return database.in_transaction

    until(has_lock, pause=0)
    assert staged_runs(site) > 0, "the import left no gap for another writer"
    return importer, database


def test_others_are_served_during_an_import_and_see_none_of_it(either):
    importer, database = pause_import(either)
    assert len(either.states()) == 1 and either.json("status")["queue"] == []
    either.ctl("history", "BM_7", status=2)
    run = either.start(*QUICK)
    database.close()
    finish(run)
    finish(importer)
    assert len(either.states()) == 62


def test_an_import_that_is_killed_adds_nothing(site):
    importer, database = pause_import(site)
    importer.kill()
    importer.wait()
    database.close()
    assert len(site.states()) == 1
    assert len(site.json("import", "history.json")["added"]) == 60
    assert staged_runs(site) == 0


def test_a_damaged_run_can_be_deleted_and_its_number_is_not_used_again(site):
    sound = site.json(*QUICK)["id"]
    damaged = site.json("run", "sum", "--variant", "scalar", "--size", "4K", "-r", 300)["id"]
    with contextlib.closing(sqlite3.connect(site.state / "runs.db")) as database:
        pages = [page for page, in database.execute(
            "SELECT pageno FROM dbstat WHERE name = 'run_data' AND pagetype = 'overflow'")]
        size, = database.execute("PRAGMA page_size").fetchone()
    with (site.state / "runs.db").open("r+b") as file:
        file.seek((pages[len(pages) // 2] - 1) * size)
        file.write(bytes(size))
    assert f"counterctl delete {damaged[:12]}" in site.ctl("show", damaged, status=1).stderr
    site.ctl("delete", damaged)
    later = site.json(*QUICK)["id"]
    assert site.states() == {sound: "DONE", later: "DONE"}
    assert len(site.json("export")["runs"]) == 2


def test_a_sum_that_is_cut_short_keeps_the_sizes_that_had_ended(either):
    run = either.json("run", "sum", "--variant", "unoptimized", "--size", "4K,200M", "-r", 200,
                      "--timeout", "5s", status=1)
    assert run["error"]["code"] == "TIMEOUT"
    assert [case["parameters"]["size"] for case in run["cases"] if case["metrics"]] == ["4096"]
    assert "4K of u8" in either.ctl("show", "last").stdout


def test_cancelling_the_run_of_a_suspended_client_does_not_hang(site):
    client = site.start(*ENDLESS)
    until(site.workers)
    client.send_signal(signal.SIGSTOP)
    assert "does not respond" in site.ctl("cancel", "last", status=1).stderr
    client.send_signal(signal.SIGCONT)
    assert "CANCELLED" in finish(client, 1).stdout
