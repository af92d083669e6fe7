"""The stacks and waits of `explain`, on a program where they are known."""
import os
import subprocess
from pathlib import Path

import pytest

from harness import SANITIZED, SOURCE, median
from profiles import (PARANOID, STACKS, WORK, codes, costs, is_in_order, own_copy, samples,
                      sees_kernel, share_with, stacks_of)

pytestmark = samples


def test_callers_lines_and_instructions(site):
    profile = site.json("explain", "-r", 3, "--callers", "--lines", "--asm",
                        f"{STACKS} callers {WORK} {2 * WORK}")
    spin = profile["functions"][0]
    assert [path["path"][-3:] for path in spin["callers"]] == [
        ["main", "by_parser", "spin"], ["main", "by_printer", "spin"]]
    assert spin["callers"][0]["path"][0] == "_start"
    assert sum(path["costs"][0]["value"] for path in spin["callers"]) == \
        pytest.approx(spin["costs"][0]["inclusive"])
    line = profile["lines"][0]
    assert line["name"] == "inlined_loop" and line["file"].endswith("stacks.c")
    source = (SOURCE / "tests/end_to_end/programs/stacks.c").read_text().splitlines()
    assert "The hot line" in source[line["line"] - 1]
    assert profile["sides"][0]["instructions"][0]["function"] == "spin"


def test_inclusive_costs_count_recursion_once_and_cover_inlined_functions(site):
    profile = site.json("explain", "-r", 2, "--inclusive", f"{STACKS} deep {WORK} 16")
    rows = costs(profile)
    assert 1 >= rows["main"]["inclusive_share"] >= rows["descend"]["inclusive_share"] > 0.5
    assert rows["descend"]["inclusive"] >= rows["inlined_loop"]["inclusive"] > 0
    assert "value" not in rows["inlined_loop"]
    assert [row["name"] for row in profile["functions"] if row.get("inlined")
            and row["costs"][0]["modules"] == ["stacks"]] == ["inlined_loop"]


def test_200_frames_in_32k_are_whole_without_privilege_or_locked_memory(unprivileged):
    if PARANOID > 2:
        pytest.skip("sampling is refused")
    unprivileged.start = lambda *arguments, **options: unprivileged.spawn(
        "prlimit", "--memlock=0", unprivileged.bin / "counterctl", *arguments, **options)
    profile, stacks = stacks_of(unprivileged, f"{own_copy(unprivileged)} deep {WORK} 160")
    spinning = [stack for stack in stacks if "spin" in stack]
    assert spinning and all(s[0] == "_start" and s.count("descend") == 200 for s in spinning)
    assert "stacks-cut" not in codes(profile)


def test_a_deeper_stack_is_marked_and_counted(site):
    profile, stacks = stacks_of(site, f"{STACKS} deep {WORK} 1000")
    spinning = [stack for stack in stacks if "spin" in stack]
    assert spinning and all(s[:2] == ("[stack cut]", "descend") for s in spinning)
    assert int(profile["sides"][0]["cut_stacks"]) >= int(costs(profile)["spin"]["samples"])
    assert "stacks-cut" in codes(profile)


def test_a_signal_handler_hangs_on_what_it_interrupted(site):
    _, stacks = stacks_of(site, f"{STACKS} signal {WORK}")
    assert share_with(stacks, "_start", "main", "raise", "in_handler", "spin") > 0.8


def test_the_changed_path_names_the_caller(site):
    sides = [f"{STACKS} callers {WORK // 5} {more}" for more in (0, WORK)]
    profile = site.json("explain", "-r", 12, *sides)
    path = profile["changed_path"]
    assert path["path"][-4:] == ["main", "by_parser", "spin", "inlined_loop"]
    assert path["difference"] > path["difference_error"] > 0 and profile["comparisons"] >= 11
    text = site.ctl("explain", "-r", 12, "--callers", "--inclusive", "--lines", *sides).stdout
    assert "\nmain > by_parser > spin > inlined_loop\n" in text
    assert max(map(len, text.splitlines())) <= 100


def test_the_total_of_a_sleeper_is_its_wall_time(site):
    profile = site.json("explain", "-r", 2, f"{STACKS} sleep {WORK // 10} 300000")
    first = profile["functions"][0]
    assert first["name"] == "[sleeping]" and first["costs"][0]["value"] >= 0.299e9
    assert profile["total"]["costs"][0]["value"] > first["costs"][0]["value"]
    thread, = profile["sides"][0]["threads"]
    assert thread["sleeping"] == pytest.approx(first["costs"][0]["value"])
    assert thread["hottest"] == "spin" and "overlap" not in profile


@sees_kernel
def test_a_wait_has_its_stack_and_can_be_the_changed_path(site):
    profile = site.json("explain", "-r", 8, *(f"{STACKS} sleep 1 {us}" for us in (1000, 50000)))
    assert is_in_order(profile["changed_path"]["path"], "main", "nap", "[sleeping]")
    assert is_in_order(profile["sides"][1]["threads"][0]["waited_in"], "main", "nap", "[sleeping]")


@pytest.mark.skipif(PARANOID != 2, reason="needs perf_event_paranoid 2")
def test_without_privilege_a_wait_has_the_remedy(unprivileged):
    text = " ".join(unprivileged.ctl("explain", "-r", 1, "sleep 0.1").stdout.split())
    assert "[sleeping]" in text and "Where they waited" in text and "paranoid=1" in text


def test_threads_on_one_core_wait_for_it(site):
    profile, stacks = stacks_of(site, f"{STACKS} threads {2 * WORK}", "--cores", 1, "--threads")
    main, *workers = profile["sides"][0]["threads"]
    assert [thread["name"] for thread in workers] == ["worker", "worker #2"]
    assert main["sleeping"] > workers[0]["running"] > 0
    assert all(each["waiting_for_core"] > each["running"] / 3 > each["sleeping"]
               for each in workers)
    process, = profile["sides"][0]["processes"]
    assert process["running"] == pytest.approx(sum(each["running"] for each in [main, *workers]))
    assert share_with(stacks, "[stacks: worker", "in_thread", "spin") > 0.8


def test_parallel_time_is_taken_off_the_total(site, two_cores):
    profile = site.json("explain", "-r", 2, "--cores", 2, "--limit", 999,
                        f"{STACKS} threads {3 * WORK}")
    assert sum(cost.get("value", 0) for cost in costs(profile).values()) == pytest.approx(
        profile["total"]["costs"][0]["value"] + profile["overlap"]["costs"][0]["value"])


def test_a_program_that_is_gone_by_the_end_has_names(site):
    _, stacks = stacks_of(site, f"cp {STACKS} gone; ./gone callers {WORK}; rm gone", "--shell")
    assert share_with(stacks, "main", "by_parser", "spin") > 0.2


def test_a_program_that_is_overwritten_keeps_its_names(site):
    subprocess.run(["objcopy", "--redefine-sym", "spin=renamed", STACKS, site.folder / "other"],
                   check=True)
    work = f"./same callers {WORK}"
    _, stacks = stacks_of(site, f"cp {STACKS} same; {work}; cp other same; {work}; : >same",
                          "--shell")
    assert share_with(stacks, "main", "spin") > 0.2 < share_with(stacks, "main", "renamed")


def test_a_long_wait_among_many_short_ones_has_its_stack(site):
    # A sanitized counterctl is too slow to read the records of so many.
    waits = 1000 if SANITIZED else 20000
    profile = site.json("explain", "-r", 2, "--cores", 1, f"{STACKS} chatter {waits} 300000")
    assert is_in_order(profile["sides"][0]["threads"][0]["waited_in"], "main", "nap")


def test_the_time_from_a_wake_up_to_a_core_is_no_sleep(site):
    cpu = min(os.sched_getaffinity(0))
    for _ in range(2):
        site.spawn("taskset", "-c", cpu, STACKS, "callers", 1000 * WORK)
    # Without a share of the core, it waits after each of its sleeps of 1 ms.
    profile = site.json("explain", "-r", 1, "--warmup", 0, "--cpu", cpu,
                        f"chrt --batch 0 {STACKS} doze 200")
    thread, = profile["sides"][0]["threads"]
    assert thread["sleeping"] < 300e6 and thread["waiting_for_core"] > 100e6


def test_run_and_compare_show_waiting_where_it_is_a_real_share(site):
    sleeper, spinner = f"{STACKS} sleep 1 50000", f"{STACKS} callers {WORK // 2}"
    quick = ("-r", 5, "--no-simulate")
    case, = site.json("run", *quick, "--", sleeper)["cases"]
    assert 45e6 < median(case, "waiting") < median(case, "wall-time")
    assert "\nwaiting " in site.ctl("show", "last").stdout
    assert "\nwaiting " in site.ctl("compare", *quick, spinner, sleeper).stdout
    case, = site.json("run", *quick, "--", spinner)["cases"]
    is_real = median(case, "waiting") > 0.1 * median(case, "wall-time") + 0.5e6
    assert ("\nwaiting " in site.ctl("show", "last").stdout) == is_real


@pytest.mark.parametrize("workload", [("sum", "--variant", "scalar"), ("--", "true")])
def test_each_metric_of_a_set_has_a_value_or_a_reason(site, workload):
    run = site.json("run", "-r", 3, "--metrics", "topdown,cache,branch,tlb", *workload)
    metrics = run["cases"][0]["metrics"]
    for name in ("retiring", "l1d-miss-rate", "branch-mpki", "dtlb-mpki"):
        assert ("median" in metrics[name]) != ("reason" in metrics[name])
        assert run["host"]["core_pmus"] or "no PMU" in metrics[name]["reason"]
    assert not [name for name in metrics if "." in name]
    assert "frontend-bound" in site.ctl("show", "last").stdout
    assert "topdown, cache" in site.ctl("run", "--metrics", "all", *workload, status=2).stderr


def test_what_needs_stacks_is_refused_without_them(site):
    assert "no stacks" in site.ctl("explain", "--simulate", "--callers", "true", status=2).stderr
    assert ".speedscope.json" in site.ctl("explain", "-o", "x.svg", "true", status=2).stderr
    assert not Path(site.folder / "x.svg").exists()
    assert "cannot write" in site.ctl("explain", "-o", "no/x.html", "true", status=2).stderr
