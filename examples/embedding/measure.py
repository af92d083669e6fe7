"""Counts a span and marks regions from Python, through libcounters' C API."""
from __future__ import annotations

import contextlib
import ctypes
import sys
from collections.abc import Iterator
from ctypes import POINTER, byref, c_bool, c_char, c_char_p, c_double, c_int, c_void_p
from typing import Any


class Error(ctypes.Structure):
    _fields_ = [("code", c_int), ("message", c_char * 508)]


library = ctypes.CDLL("libcounters.so.0")


def bind(name: str, result: Any, *arguments: Any) -> Any:
    """Without its types, ctypes would cut a pointer to an int."""
    return ctypes.CFUNCTYPE(result, *arguments)((f"counters_{name}", library))


open_group = bind("open", c_void_p, c_char_p, POINTER(Error))
close_group = bind("close", None, c_void_p)
start = bind("start", None, c_void_p)
stop = bind("stop", None, c_void_p)
get_value = bind("value", c_bool, c_void_p, c_char_p, POINTER(c_double))
get_reason = bind("reason", c_char_p, c_void_p, c_char_p)
begin_region = bind("region_begin", c_bool, c_char_p)
end_region = bind("region_end", c_bool, c_char_p)
get_region_value = bind("region_value", c_bool, c_char_p, c_char_p, POINTER(c_double))


@contextlib.contextmanager
def region(name: bytes) -> Iterator[None]:
    """It must end on the thread where it began, so do not await within it."""
    has_begun = begin_region(name)
    try:
        yield
    finally:
        if has_begun:
            end_region(name)


def job() -> None:
    with region(b"fill"):
        numbers = [index * 7919 % 100_003 for index in range(500_000)]
    with region(b"sort"):
        numbers.sort()


def main(events: list[str]) -> int:
    error = Error()
    group = open_group(",".join(events).encode(), byref(error))
    if not group:
        print(error.message.decode(errors="replace"), file=sys.stderr)
        return 2
    with region(b"warm-up"):  # A thread's first region opens its events, which takes a while.
        pass

    start(group)
    job()
    stop(group)

    value = c_double()
    for event in events:
        if get_value(group, event.encode(), byref(value)):
            print(f"{event}: {value.value:.0f}")
        else:
            print(f"{event}: none, as {get_reason(group, event.encode()).decode()}")
    if get_region_value(b"fill", b"page-faults", byref(value)):
        print(f"page-faults in fill: {value.value:.0f}")
    close_group(group)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["cycles", "instructions", "page-faults"]))
