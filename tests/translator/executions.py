"""Executes a command natively, translated or single-stepped, and builds the tests' programs."""
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ.get("COUNTERS_BUILD_DIR", Path(__file__).parents[2] / "build"))
PROGRAMS = Path(__file__).parent / "programs"
CPU_FLAGS = set(Path("/proc/cpuinfo").read_text().split())


@dataclass
class Execution:
    status: int
    output: bytes
    errors: bytes
    counts: dict

    @property
    def behaviour(self):
        return self.status, self.output


def execute(mode, *command, timeout=120, **options):
    """`mode` is native, or one of count.cpp's."""
    with tempfile.NamedTemporaryFile("r") as counts:
        prefix = [] if mode == "native" else [BUILD / "test-bin/count", mode, counts.name]
        done = subprocess.run([*prefix, *command], capture_output=True, timeout=timeout,
                              stdin=subprocess.DEVNULL, **options)
        status = done.returncode if done.returncode >= 0 else 128 - done.returncode
        return Execution(status, done.stdout, done.stderr, json.loads(counts.read() or "{}"))


def translated_alike(*command, **options):
    """The translated execution, which must behave as the native one does and give a count."""
    native = execute("native", *command, **options)
    translated = execute("translated", *command, **options)
    assert translated.behaviour == native.behaviour, translated.errors
    assert translated.counts.get("instructions", 0) > 0, translated.counts
    return translated


def build(source, output, *flags):
    compiler = os.environ.get(*(("CXX", "c++") if source.suffix == ".cpp" else ("CC", "cc")))
    subprocess.run([compiler, "-O1", source, "-o", output, *flags], check=True)
    return output
