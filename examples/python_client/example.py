"""Measures the built-in sum, lists runs, or times Python code on a leased core."""
import argparse
import os
import sys
import timeit
from contextlib import closing

from counters.v1.run_pb2 import DONE, RunSpec, Source, State, SumSpec
from counters.v1.service_pb2 import Progress

from counters_client import SYSTEM_SOCKET, Client, ServiceError


def show_progress(progress: Progress) -> None:
    if progress.HasField("queue_position"):
        print(f"number {progress.queue_position} in the queue", file=sys.stderr)


def measure_sum(client: Client, size: int, repeat: int) -> int:
    spec = RunSpec(sum=SumSpec(variants=["scalar"], sizes=[size]), repeat=repeat)
    answer = client.run(spec, label="python")
    run = answer.run
    print(f"run {run.id} is {State.Name(run.state)}")
    for case in run.cases:
        print(f"{case.name}: {len(case.samples)} samples")
        for name in case.metric_order:
            metric = case.metrics[name]
            # An absent median would read as 0.
            value = f"{metric.median:.10g}" if metric.HasField("median") else metric.reason
            print(f"  {name:<16} {Source.Name(metric.source):<12} {value} {metric.unit}".rstrip())
    problems = [error.message for error in (run.error, answer.store_error) if error.message]
    for message in [warning.message for warning in run.warnings] + problems:
        print(message, file=sys.stderr)
    return 0 if run.state == DONE and not problems else 1


def list_runs(client: Client) -> int:
    for run in client.runs():
        print(run.id, State.Name(run.state), run.workload)
    return 0


def time_statement(client: Client, statement: str) -> int:
    with client.lease() as lease:
        os.sched_setaffinity(0, lease.cpus)
        seconds = timeit.timeit(statement, number=1)
    print(f"{seconds:.6f} s on CPU {lease.cpus[0]}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--socket", default=os.environ.get("COUNTERS_SOCKET") or SYSTEM_SOCKET)
    commands = parser.add_subparsers(dest="command", required=True)
    sum_parser = commands.add_parser("sum")
    sum_parser.add_argument("--size", type=int, default=16384, help="bytes")
    sum_parser.add_argument("--repeat", type=int, default=10)
    commands.add_parser("list")
    commands.add_parser("time").add_argument("statement")
    arguments = parser.parse_args()
    try:
        with closing(Client(arguments.socket, show_progress)) as client:
            if arguments.command == "sum":
                return measure_sum(client, arguments.size, arguments.repeat)
            if arguments.command == "list":
                return list_runs(client)
            return time_statement(client, arguments.statement)
    except (OSError, ServiceError) as error:
        print(f"{arguments.socket}: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
