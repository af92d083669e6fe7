"""Records what a release stores, sends and prints, for test_released.py to hold later ones to.

Usage, as root, with the release's programs built in BUILD:
    unshare --uts python3 record.py BUILD OUTPUT_FOLDER
"""
import base64
import gzip
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

PROJECT = Path("/tmp/project")
SUITE = """
[[benchmark]]
name = "count"
command = "seq {n}"
"""
GO_RESULTS = "goos: linux\n" + "".join(
    f"BenchmarkParse-8 1000 {100 + sample} ns/op 16 B/op 1 allocs/op\n" for sample in range(6))
SUM = "run sum --variant scalar,checked --size 4K -r 3"

# These fill the store.
STORED = [
    f"{SUM} --label v1",
    f"{SUM} --label v2",
    "run -r 3 --name nothing --label plain -- true",
    "compare -r 3 --label pair true /bin/true",
    "run --suite bench.toml --set n=1,2 -r 3 --label suite",
    "matrix --set opt=0,1 --build 'cc -O{opt} a.c -o {out}' -r 3 --label builds {out}",
    "import go.txt --label go",
    "run --label failed -- false",
]
# These only read it, so their answers must stay.
READING = ["list", "list --state failed", "show last", "export", "history sum/scalar/u8/4K"]
# These measure or judge anew, so only the form of their answers must stay.
WORKING = [
    "diff v1 v2", "status", "events page-faults", "doctor", SUM, f"{SUM} --detach", "wait last",
    "delete last", "run -r 3 -- true", "compare -r 3 true /bin/true", "import go.txt --label again",
]


def relay(listener):
    """Passes the client's one connection on to the daemon, and returns what each side sent."""
    pieces = []
    with listener.accept()[0] as near, socket.socket(socket.AF_UNIX) as far:
        far.connect("daemon")
        while True:
            ready = select.select([near, far], [], [])[0][0]
            if not (data := ready.recv(1 << 20)):
                return pieces
            (far if ready is near else near).sendall(data)
            sender = "client" if ready is near else "daemon"
            pieces.append([sender, base64.b64encode(data).decode()])


def record(programs, listener, line):
    with open("printed", "w+") as printed:
        name, _, rest = line.partition(" ")
        client = subprocess.Popen(
            f"{programs}/counterctl {name} --socket relay --json {rest}", shell=True,
            stdout=printed, env={"PATH": "/usr/bin", "HOME": str(PROJECT)})
        pieces = relay(listener)
        status = client.wait()
        printed.seek(0)
        return {"line": line, "status": status, "printed": json.loads(printed.read() or "null"),
                "pieces": pieces}


def record_with_daemon(programs, listener, lines):
    daemon = subprocess.Popen([programs / "countersd", "--socket=daemon", "--state-dir=state"])
    time.sleep(1)
    try:
        return [record(programs, listener, line) for line in lines]
    finally:
        daemon.terminate()
        daemon.wait()


def main(build, output):
    socket.sethostname("example")
    PROJECT.mkdir()
    os.chdir(PROJECT)
    for part in ("bin", "libexec"):
        shutil.copytree(build / part, part)
    files = {"bench.toml": SUITE, "go.txt": GO_RESULTS, "a.c": "int main(void) { return 0; }\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("relay")
        listener.listen()
        record_with_daemon(PROJECT / "bin", listener, STORED)
        database, = Path("state").glob("*.db")
        (output / f"{database.name}.gz").write_bytes(gzip.compress(database.read_bytes(), mtime=0))
        recorded = {"files": files,
                    "reading": record_with_daemon(PROJECT / "bin", listener, READING),
                    "working": record_with_daemon(PROJECT / "bin", listener, WORKING)}
    (output / "commands.json.gz").write_bytes(gzip.compress(json.dumps(recorded).encode(), mtime=0))
    shutil.rmtree(PROJECT)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
