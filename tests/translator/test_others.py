"""Other projects' tests give the same results with the translator as without.

This is a quick selection. scripts/test-translator sets COUNTERS_ALL_OTHERS for the broad one.
"""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from executions import BUILD, PROGRAMS, execute, translated_alike

IS_BROAD = "COUNTERS_ALL_OTHERS" in os.environ

CPYTHON = "exceptions json mmap re struct thread".split()
MORE_CPYTHON = """
    array ast bisect builtin bytes bz2 class cmath codecs collections compile concurrent_futures
    contextlib coroutines csv ctypes datetime decimal deque descr dict eintr enum faulthandler fcntl
    float fork1 fractions functools gc generators hashlib heapq import int io itertools list long
    lzma marshal math memoryview os pickle poll posix pty queue random resource select set shutil
    signal sort statistics subprocess sys tempfile threading threading_local threadsignals
    time tuple types unicode wait3 wait4 weakref xml_etree zlib""".split()
GO = ["sync"]
MORE_GO = """
    bufio bytes compress/flate container/heap context crypto/aes crypto/sha256 encoding/json fmt
    hash/crc32 math math/big os os/exec os/signal reflect regexp runtime runtime/debug sort strconv
    strings sync/atomic syscall text/template""".split()
OWN = ["kernels_test", "exchange_test"]
MORE_OWN = ["daemon_test", "engine_test", "parts_test", "profile_test"]


def assert_same_results(pattern, *command, **options):
    """`pattern` finds each test's name and result in the output."""
    def results(mode):
        done = execute(mode, *command, timeout=1800, **options)
        text = (done.output + done.errors).decode(errors="replace")
        return sorted(re.findall(pattern, text, re.M)), done

    expected, native = results("native")
    found, translated = results("translated")
    assert expected and found == expected and translated.status == native.status
    print(len(found), "results,", translated.counts)
    # Some of these suites test what cannot be followed, such as a change of user.
    assert IS_BROAD or "instructions" in translated.counts


@pytest.mark.parametrize("module", CPYTHON + MORE_CPYTHON * IS_BROAD)
def test_cpython(module, tmp_path):
    assert_same_results(r"^(test\w+ \([\w.]+\))(?:\n.*?)? \.\.\. (ok|FAIL|ERROR|skipped)",
                        "/usr/bin/python3", "-B", "-m", "test", "-v", f"test_{module}",
                        cwd=tmp_path)


@pytest.mark.parametrize("package", GO + MORE_GO * IS_BROAD)
def test_go(package, tmp_path):
    subprocess.run(["go", "test", "-c", "-vet=off", "-o", tmp_path / "tests", package], check=True)
    root = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip())
    assert_same_results(r"^--- (\w+: \S+)", tmp_path / "tests", "-test.short", "-test.v",
                        cwd=root / "src" / package)


@pytest.mark.parametrize("program", OWN + MORE_OWN * IS_BROAD)
def test_our_own(program):
    assert_same_results(r"^\[ +(OK|FAILED|SKIPPED) +\] (\S+)", BUILD / "test-bin" / program)


def test_make_drives_gcc(tmp_path):
    shutil.copy(PROGRAMS / "known.c", tmp_path)
    (tmp_path / "Makefile").write_text("all: 1.out 2.out\n\t@cksum $^\n"
                                       "%.out: known.c\n\t@cc -O$* -pthread $< -o $@\n")
    assert translated_alike("make", "-B", "-j2", cwd=tmp_path).output.count(b".out") == 2


def skip_without(program):
    if not shutil.which(program):
        assert not IS_BROAD
        pytest.skip(f"{program} is not installed")


def test_node_with_its_compilers_hot():
    skip_without("node")
    translated_alike("node", PROGRAMS / "hot.js")


def test_the_jvm_with_its_compilers_hot():
    skip_without("javac")
    translated_alike("java", PROGRAMS / "Hot.java")
