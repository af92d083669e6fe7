"""Load that comes and goes, as on a shared CI runner."""
import contextlib
import multiprocessing
import os
import random
import time
from typing import Iterator


def load_in_bursts(cpu: int) -> None:
    """Busy for about a third of the time, in bursts of 20 to 300 ms."""
    os.sched_setaffinity(0, {cpu})
    seeded = random.Random(cpu)
    while True:
        end = time.monotonic() + seeded.uniform(0.02, 0.3)
        while time.monotonic() < end:
            pass
        time.sleep(seeded.uniform(0.04, 0.6))


@contextlib.contextmanager
def bursts_on_every_cpu() -> Iterator[None]:
    loads = [multiprocessing.Process(target=load_in_bursts, args=(cpu,))
             for cpu in os.sched_getaffinity(0)]
    for load in loads:
        load.start()
    try:
        yield
    finally:
        for load in loads:
            load.kill()
