"""What the tests of `explain` share."""
import os
import shutil
from pathlib import Path

import pytest

from harness import BUILD

PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
samples = pytest.mark.skipif(PARANOID > 2 and os.geteuid() != 0, reason="sampling is refused")
sees_kernel = pytest.mark.skipif(PARANOID > 1 and os.geteuid() != 0, reason="waits have no stacks")
STACKS = str(BUILD / "test-bin/stacks")
WORK = 100_000_000  # Steps of its loop: 20 to 100 ms.


def own_copy(site):
    """Of the test program, for a user who may not enter the build folder."""
    return shutil.copy(STACKS, site.folder / "stacks")


def costs(profile, side=0):
    return {row["name"]: row["costs"][side] for row in profile["functions"]}


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def read_folded(path, sides=1):
    """From each stack to its values."""
    lines = [line.rsplit(" ", sides) for line in Path(path).read_text().splitlines()]
    return {tuple(stack.split(";")): [int(value) for value in values] for stack, *values in lines}


def stacks_of(site, command, *options):
    """Returns the profile of one execution, and its stacks."""
    profile = site.json("explain", "-r", 1, "--warmup", 0, "-o", "out.folded", *options, command)
    return profile, read_folded(site.folder / "out.folded")


def is_in_order(stack, *parts):
    """Whether frames with these texts in their names follow each other, perhaps with gaps."""
    frames = iter(stack)
    return all(any(part in frame for frame in frames) for part in parts)


def share_with(stacks, *parts):
    """Of the time on a CPU."""
    running = {stack: values[0] for stack, values in stacks.items()
               if stack[-1] not in ("[sleeping]", "[waiting for a core]", "[not sampled]")}
    return (sum(value for stack, value in running.items() if is_in_order(stack, *parts))
            / sum(running.values()))
