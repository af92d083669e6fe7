"""What the packages hold and need, and that it works away from the build."""
import json
import os
import re
import subprocess
from collections import Counter


def entries(unpacked, package):
    """Mode, owner and path of everything in the package."""
    lines = unpacked.run("dpkg-deb", "--contents", unpacked.debs[package]).splitlines()
    return [(mode, owner, path[1:]) for mode, owner, _, _, _, path, *_ in map(str.split, lines)]


def files(unpacked, package):
    return {path for mode, _, path in entries(unpacked, package) if mode[0] != "d"}


def depends(unpacked, package):
    return unpacked.run("dpkg-deb", "--field", unpacked.debs[package], "Depends")


def providers(unpacked, libraries):
    """For each library, the names, real and virtual, of the host's packages that hold it."""
    names = {library: set() for library in libraries}
    found = unpacked.run("dpkg-query", "--search", *(f"*/{library}" for library in libraries))
    for owner, library in re.findall(r"^(\S+): .*/(.*)$", found, re.MULTILINE):
        shown = unpacked.run("dpkg-query", "--show", "--showformat=${Package} ${Provides}", owner)
        names[library].update(shown.replace(",", " ").split())
    return names


def test_every_file_is_in_one_package(unpacked):
    assert set(unpacked.debs) == {"counters", "libcounters0", "libcounters-dev"}
    owners = Counter(path for package in unpacked.debs for path in files(unpacked, package))
    assert [path for path, count in owners.items() if count > 1] == []
    assert "libcounters.so.0" in map(os.path.basename, files(unpacked, "libcounters0"))
    assert "libcounters.so" in map(os.path.basename, files(unpacked, "libcounters-dev"))


def test_only_root_may_change_a_file_and_anyone_may_read_it(unpacked):
    modes = {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"}
    assert [entry for package in unpacked.debs for entry in entries(unpacked, package)
            if entry[0] not in modes or entry[1] != "root/root"] == []


def test_units_schema_and_documents_are_there(unpacked):
    assert files(unpacked, "counters") >= {
        *(f"/usr/lib/systemd/{manager}/countersd.{kind}"
          for manager in ("system", "user") for kind in ("service", "socket")),
        *(f"/usr/share/counters/proto/counters/v1/{schema.name}"
          for schema in unpacked.source.glob("proto/counters/v1/*.proto")),
        "/usr/lib/sysusers.d/counters.conf",
        "/usr/share/doc/counters/docs/protocol.md",
        "/usr/share/doc/counters/examples/python_client/example.py",
    }


def test_every_program_of_the_build_is_packaged(unpacked):
    programs = [*unpacked.build.glob("bin/*"), *unpacked.build.glob("libexec/counters/*")]
    built = {f"/usr/{path.relative_to(unpacked.build)}" for path in programs}
    assert "/usr/bin/counterctl" in built and built <= files(unpacked, "counters")


def test_depends_names_the_package_of_every_library(unpacked):
    for package in ("counters", "libcounters0"):
        needed = set()
        for path in files(unpacked, package):
            if (unpacked.root / path[1:]).read_bytes().startswith(b"\x7fELF"):
                headers = unpacked.run("objdump", "-p", unpacked.root / path[1:])
                assert not re.search("RPATH|RUNPATH", headers)
                needed.update(re.findall(r"NEEDED +(\S+)", headers))
        assert "libpfm.so.4" in needed
        named = set(re.findall(r"[a-z][a-z0-9.+-]+", depends(unpacked, package)))
        for library, names in providers(unpacked, needed).items():
            assert names & named, library
    assert "libcounters0 (= " in depends(unpacked, "libcounters-dev")


def test_the_main_job_runs(unpacked):
    run = json.loads(unpacked.run("counterctl", "run", "sum", "--json"))
    assert run["state"] == "DONE" and len(run["cases"]) > 1
    assert all(case["metrics"]["instructions"]["median"] > 0 for case in run["cases"])


def test_the_daemon_uses_the_packaged_worker(unpacked):
    command = ["counterctl", "--socket", "socket", "doctor"]
    with subprocess.Popen(["countersd", "--socket", "socket"], cwd=unpacked.folder, text=True,
                          env=unpacked.environment, stderr=subprocess.PIPE) as daemon:
        worker = unpacked.usr / "libexec/counters/counters-worker"
        try:
            assert "listening" in daemon.stderr.readline()
            assert "tracing" in unpacked.run(*command)
            worker.chmod(0o644)
            refused = subprocess.run(command, cwd=unpacked.folder, env=unpacked.environment,
                                     text=True, capture_output=True)
            assert f"cannot start {worker}" in refused.stderr
        finally:
            worker.chmod(0o755)
            daemon.terminate()


def test_a_program_builds_against_the_library(unpacked):
    pc_folder = next(unpacked.usr.rglob("counters.pc")).parent
    flags = unpacked.run("pkg-config", "--cflags", "--libs", "counters",
                         PKG_CONFIG_PATH=str(pc_folder)).split()
    example = unpacked.usr / "share/doc/counters/examples/embedding/measure.cpp"
    unpacked.run(os.environ.get("CXX", "c++"), "-std=c++17", example, "-o", "measure", *flags)
    assert "page-faults" in unpacked.run("./measure", LD_LIBRARY_PATH=str(pc_folder.parent))
