"""A program behaves as it does natively, or gets no count and a reason."""
import os
import re
import shutil

import pytest
from executions import PROGRAMS, build, execute, translated_alike


@pytest.fixture(scope="module")
def conduct(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conduct")
    return build(PROGRAMS / "conduct.cpp", folder / "conduct", "-std=c++20", "-pthread")


def library(folder, name, text):
    (folder / "library.c").write_text(text)
    return build(folder / "library.c", folder / name, "-shared", "-fPIC")


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("kind", [
    "exceptions", "stack-overflow", "interrupted-calls", "masks", "cancellation", "own-view",
    "another-mapping", "shared-segment", "null-path", "threads-and-forks", "abort"])
def test_conduct(conduct, kind):
    translated_alike(conduct, kind)


def test_a_library_that_replaces_another_is_translated_anew(conduct, tmp_path):
    for number in (1, 2):
        library(tmp_path, f"{number}.so", f"int answer(void) {{ return {number}; }}")
    assert translated_alike(conduct, "libraries", tmp_path).output.startswith(b"1\n2\n1\n")


def test_an_exec_fails_as_it_would(conduct, tmp_path):
    translated_alike(conduct, "spawn", script(tmp_path / "orphan", "#!/no/such/shell\n"))


def test_scripts_get_the_arguments_that_the_kernel_gives(tmp_path):
    inner = script(tmp_path / "inner", "#! \t/bin/echo  two  words \nignored")
    outer = script(tmp_path / "outer", f"#!{inner}")
    assert translated_alike(outer, "", "a\nb").output.startswith(b"two  words ")


def test_a_preloaded_library_is_loaded_once(tmp_path):
    greeter = library(tmp_path, "greeter.so", """#include <unistd.h>
        __attribute__((constructor)) static void greet(void) { _exit(write(1, "hello", 5)); }""")
    assert translated_alike("env", f"LD_PRELOAD={greeter}", "true").output == b"hello"


def test_an_ignored_signal_stays_ignored_across_an_exec():
    assert translated_alike("sh", "-c", "trap '' FPE; sh -c 'kill -FPE $$'").status == 0


def test_a_second_allocator_leaves_no_count_of_allocations(tmp_path):
    wrapper = library(tmp_path, "wrapper.so", """void* __libc_malloc(unsigned long);
        void* malloc(unsigned long bytes) { return __libc_malloc(bytes); }""")
    assert "allocations" not in translated_alike("env", f"LD_PRELOAD={wrapper}", "true").counts


def test_the_translator_reached_through_proc_gives_no_count_and_harms_no_file(tmp_path):
    with (tmp_path / "large").open("wb") as large:
        large.truncate(100 << 20)
    done = execute("translated", "sh", "-c", "/proc/$$/exe large b c; true", cwd=tmp_path)
    assert "cannot follow" in done.counts["obstacle"]
    assert (tmp_path / "large").stat().st_blocks == 0


def test_memory_is_bounded_under_endless_new_code(conduct):
    def peak_kb(functions):
        status = translated_alike(conduct, "endless-code", str(functions)).errors
        return int(re.search(rb"VmHWM:\s*(\d+)", status)[1])

    assert peak_kb(450_000) < 1.2 * peak_kb(150_000) < 600_000


@pytest.mark.parametrize("kind, reason", [
    ("gs", "the gs register"), ("ptrace", "uses ptrace"), ("own-memory", "/proc/self/mem"),
    ("single-steps", "single-steps")])
def test_what_cannot_be_followed_still_runs_to_its_end(conduct, kind, reason):
    translated = execute("translated", conduct, kind)
    assert translated.behaviour == execute("native", conduct, kind).behaviour
    assert reason in translated.counts["obstacle"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")
def test_a_set_uid_program_keeps_its_privilege(tmp_path):
    program = shutil.copy("/usr/bin/id", tmp_path)
    os.chown(program, 65534, -1)
    os.chmod(program, 0o4755)
    translated = execute("translated", "env", program, "-u")
    assert translated.behaviour == execute("native", program, "-u").behaviour
    assert "set-uid" in translated.counts["obstacle"]
