"""Result files that grow along one dimension each, written piece by piece."""
import datetime
import json
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

Text = Iterator[str]


@dataclass(frozen=True)
class Dimension:
    name: str
    usual: int
    write: Callable[[int], Text]
    case: str  # The key of a benchmark whose history is asked for.
    by: str = ""  # The parameter that makes the sides of a diff, in place of a second file.


def near(value: float) -> float:
    return round(value * random.gauss(1, 0.01), 3)


def joined(parts: Iterable[str]) -> Text:
    for index, part in enumerate(parts):
        yield f",{part}" if index else part


def go_results(names: Iterable[str], samples: int = 5, units: Iterable[str] = ()) -> Text:
    all_units = ["ns/op", *units]
    for name in names:
        for _ in range(samples):
            values = "".join(f"\t{near(1000)} {unit}" for unit in all_units)
            yield f"Benchmark{name}\t  100000{values}\n"


def numbered(count: int, stem: str = "B") -> Text:
    return (f"{stem}{index}" for index in range(count))


def go_own_units(count: int) -> Text:
    for index in range(count):
        yield from go_results([f"B{index}"], units=[f"unit{index}/op"])


def go_configurations(count: int, key: str) -> Text:
    for index in range(count):
        yield f"{key}: v{index}\n"
        yield from go_results(numbered(10))
        yield "PASS\n"


def go_settings(count: int) -> Text:
    yield from (f"key{index}: value\n" for index in range(count))
    yield from go_results(numbered(1000))


def go_events(count: int) -> Text:
    for line in go_results(numbered(count)):
        yield json.dumps({"Action": "output", "Package": "p", "Output": line}) + "\n"


def go_log_lines(count: int) -> Text:
    yield from (f"2024/01/01 12:00:00 request {index} was served\n" for index in range(count))
    yield from go_results(numbered(10))


def go_failures(count: int) -> Text:
    yield from go_results(numbered(10))
    for index in range(count):
        yield f"--- FAIL: BenchmarkF{index}\n    f_test.go:{index}: cannot open file {index}\n"


def google_run(names: Iterable[str], samples: int = 5, counters: int = 0, hour: int = 0) -> Text:
    date = datetime.datetime(2024, 1, 1) + datetime.timedelta(hours=hour)
    context = json.dumps({"date": date.isoformat(), "host_name": "bench"})
    yield f'{{"context": {context}, "benchmarks": ['
    yield from joined(
        json.dumps({"name": name, "run_type": "iteration", "iterations": 1000, "time_unit": "ns",
                    "real_time": near(1000), "cpu_time": near(1000),
                    **{counter: near(50) for counter in numbered(counters, "counter")}})
        for name in names for _ in range(samples))
    yield "]}\n"


def google_runs(count: int, benchmarks: int) -> Text:
    for hour in range(count):
        yield from google_run(numbered(benchmarks), hour=hour)


def hyperfine(commands: Iterable[tuple[str, dict[str, str]]], times: int = 10) -> Text:
    yield '{"results": ['
    for index, (command, parameters) in enumerate(commands):
        yield (f'{"," if index else ""}{{"command": {json.dumps(command)}, '
               f'"parameters": {json.dumps(parameters)}, "times": [')
        yield from joined(f"{random.uniform(0.1, 0.2):.4f}" for _ in range(times))
        yield "]}"
    yield "]}\n"


def plain(names: Iterable[str]) -> Iterator[tuple[str, dict[str, str]]]:
    return ((name, {}) for name in names)


def lookalikes(count: int) -> Text:
    """Names that Go's format spells alike, as it writes a space as an underscore."""
    yield "B0"
    yield from (f"a{index:016b}z".replace("0", " ").replace("1", "_") for index in range(count - 1))


def perf_stat(outputs: int, events: int) -> Text:
    for _ in range(outputs):
        yield f"{round(near(1e6))},ns,duration_time,1000000,100.00,,\n"
        yield from (f"{round(near(1e6))},,{event},1000000,100.00,,\n"
                    for event in numbered(events - 1, "event"))


def long_names(length: int) -> list[str]:
    return ["B0", *(f"{index}{'x' * length}{index}" for index in range(500))]


DIMENSIONS = [
    Dimension("go/benchmarks", 2000, lambda n: go_results(numbered(n), 10, ["B/op"]), "B0"),
    Dimension("go/samples", 50_000, lambda n: go_results(["B0"], n), "B0"),
    Dimension("go/metrics", 99, lambda n: go_results(numbered(100), 10, numbered(n, "unit")), "B0"),
    Dimension("go/own-units", 1000, go_own_units, "B0"),
    Dimension("go/sides", 100, lambda n: go_configurations(n, "note"), "B0", by="note"),
    Dimension("go/packages", 200, lambda n: go_configurations(n, "pkg"), "v0.B0"),
    Dimension("go/parameters", 3, go_settings, "B0"),
    Dimension("go/name-length", 400, lambda n: go_results(long_names(n)), "B0"),
    Dimension("go/failures", 1900, go_failures, "B0"),
    Dimension("go/log-lines", 50_000, go_log_lines, "B0"),
    Dimension("go/json-events", 2000, go_events, "B0"),
    Dimension("google/benchmarks", 2000, lambda n: google_run(numbered(n)), "B0"),
    Dimension("google/samples", 20_000, lambda n: google_run(["B0"], n), "B0"),
    Dimension("google/metrics", 99, lambda n: google_run(numbered(100), 10, n), "B0"),
    Dimension("google/runs", 500, lambda n: google_runs(n, 5), "B0"),
    Dimension("google/large-runs", 5, lambda n: google_runs(n, 1000), "B0"),
    Dimension("google/name-length", 400, lambda n: google_run(long_names(n)), "B0"),
    Dimension("hyperfine/benchmarks", 2000, lambda n: hyperfine(plain(numbered(n))), "B0"),
    Dimension("hyperfine/samples", 200_000, lambda n: hyperfine(plain(["B0"]), n), "B0"),
    Dimension("hyperfine/parameters", 50, lambda n: hyperfine(
        (name, dict.fromkeys(numbered(n, "parameter"), "value")) for name in numbered(200)), "B0"),
    Dimension("hyperfine/sides", 100, lambda n: hyperfine(
        (f"B{index}", {"size": str(index)}) for index in range(n)), "B0", by="size"),
    Dimension("hyperfine/scan", 2000, lambda n: hyperfine(
        ("B", {"size": str(index)}) for index in range(n)), "B [size=0]"),
    Dimension("hyperfine/equal-names", 2000, lambda n: hyperfine(plain(["B0"] * n)), "B0"),
    Dimension("hyperfine/colliding-names", 2000, lambda n: hyperfine(plain(lookalikes(n))), "B0"),
    Dimension("hyperfine/name-length", 2000, lambda n: hyperfine(plain(long_names(n))), "B0"),
    Dimension("perf/samples", 20_000, lambda n: perf_stat(n, 2), "perf-stat"),
    Dimension("perf/metrics", 100, lambda n: perf_stat(300, n), "perf-stat"),
]
