#!/usr/bin/python3
"""Wall time under the translator, over native wall time, beside Cachegrind and Callgrind.

Usage: slowdown.py [--no-valgrind] [NAME...]
Needs a build with the tests, valgrind, sqlite3 and xz-utils. Node, Java, Go and Rust are used where
they are installed. Exits with 1 if the first group's geometric mean is above 2.0, one of its
programs is above 3.5, or `true` takes more than 15 ms.
"""
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COUNT = str(Path(__file__).resolve().parents[2] / "build/test-bin/count")
TEXT_BYTES = 3_600_000

INPUTS = {
    "work.py": """
import json, re
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
text = open("text", errors="replace").read()
for _ in range(3): json.loads(json.dumps([{"n": n, "s": str(n)} for n in range(60000)]))
print(len(re.findall(r"\\b[a-z_]+\\(", text)), fib(30))""",
    "work.sql": """
create table t(a, b);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 300000)
  insert into t select i, i * 7919 % 1000 from n;
create index by_b on t(b);
select count(*) from (select b, sum(a) from t group by b);""",
    "work.cpp": """
#include <map>
#include <regex>
std::map<std::string, int> seen;
int count(const std::string& word) { return ++seen[word]; }""",
    "work.js": """
const words = require("fs").readFileSync("text", "latin1").split(/\\W+/);
for (let turn = 0; turn < 4; ++turn) {
  const seen = new Map();
  for (const word of words) seen.set(word, (seen.get(word) ?? 0) + 1);
  JSON.parse(JSON.stringify([...seen].sort((a, b) => a[1] - b[1])));
}""",
    "Work.java": """
import java.util.*;
public class Work {
  public static void main(String[] unused) {
    var seen = new TreeMap<String, Integer>();
    for (int n = 0; n < 3000000; ++n)
      seen.merge(Integer.toString(n * 7919 % 5000), 1, Integer::sum);
  }
}""",
    "work.rs": "fn main() { let mut v = vec![3, 1]; v.sort(); println!(\"{:?}\", v); }",
}

Commands = dict[str, list[str]]
# The kinds of program that the targets are for.
TUNED: Commands = {
    "gzip": ["gzip", "-6", "-c", "text"],
    "xz": ["xz", "-2", "-T1", "-c", "text"],
    "sort": ["sort", "--parallel=1", "text"],
    "python": ["/usr/bin/python3", "work.py"],
    "sqlite3": ["sqlite3", ":memory:", ".read work.sql"],
    "cc1plus": ["g++", "-O2", "-S", "-o", "/dev/null", "work.cpp"],
    "perl": ["perl", "-e", "my $s = 0; for my $i (1..5000000) { $s += $i * 3 % 7 }"],
}
OTHERS: Commands = {
    "xz, 2 threads": ["xz", "-2", "-T2", "--block-size=500000", "-c", "text"],
    "sha256sum": ["sha256sum", *["text"] * 10],
    "awk": ["awk", "{ for (i = 1; i <= NF; i++) n[$i]++ }", *["text"] * 4],
    "sed": ["sed", "-E", "s/([a-z]+)_([a-z]+)/\\2_\\1/g", "text"],
    "git diff": ["git", "diff", "--no-index", "--stat", "text", "sorted"],
    "gofmt": ["gofmt", "-l", "/usr/share/go/src/net/http"],
    "node": ["node", "work.js"],
    "java": ["java", "Work.java"],
    "rustc": ["rustc", "-O", "work.rs"],
    "200 processes": ["sh", "-c", "for n in $(seq 200); do /bin/true; done"],
}
VALGRIND = ["valgrind", "--trace-children=yes"]
TOOLS: Commands = {
    "native": [],
    "translator": [COUNT, "translated", "counts.json"],
    "cachegrind": [*VALGRIND, "--tool=cachegrind", "--cache-sim=no"],
    "callgrind": [*VALGRIND, "--tool=callgrind"],
}


def write_inputs(folder: Path) -> None:
    headers = sorted(each for each in Path("/usr/include/c++").rglob("*") if each.is_file())
    text = b"".join(each.read_bytes() for each in headers)[:TEXT_BYTES]
    (folder / "text").write_bytes(text)
    (folder / "sorted").write_bytes(b"\n".join(sorted(text.split(b"\n"))))
    for name, content in INPUTS.items():
        (folder / name).write_text(content)


def seconds(tool: str, command: list[str], folder: Path) -> float:
    began = time.monotonic()
    subprocess.run(TOOLS[tool] + command, cwd=folder, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL)
    took = time.monotonic() - began
    if tool == "translator" and "obstacle" in (counts := (folder / "counts.json").read_text()):
        sys.exit(f"{command}: {counts}")
    return took


def measure(command: list[str], folder: Path, peers: list[str]) -> dict[str, float]:
    """The median of five turns each, but one execution under Valgrind."""
    turns = [{tool: seconds(tool, command, folder) for tool in ("native", "translator")}
             for _ in range(5)]
    medians = {tool: statistics.median(turn[tool] for turn in turns) for tool in turns[0]}
    return medians | {peer: seconds(peer, command, folder) for peer in peers}


def report(commands: Commands, names: list[str], folder: Path, peers: list[str]) -> list[float]:
    ratios: dict[str, list[float]] = {tool: [] for tool in ["translator", *peers]}
    for name, command in commands.items():
        if (names and name not in names) or not shutil.which(command[0]):
            continue
        times = measure(command, folder, peers)
        for tool, found in ratios.items():
            found.append(times[tool] / times["native"])
        print(f"{name:<15}{times['native'] * 1000:6.0f} ms",
              *(f"{tool} {found[-1]:5.2f}" for tool, found in ratios.items()), sep="  ", flush=True)
    if ratios["translator"]:
        print(f"{'geometric mean':<24}", *(f"{tool} {statistics.geometric_mean(found):5.2f}"
                                           for tool, found in ratios.items()), sep="  ")
    return ratios["translator"] or [1]


def main() -> int:
    names = [each for each in sys.argv[1:] if each != "--no-valgrind"]
    peers = [] if "--no-valgrind" in sys.argv else ["cachegrind", "callgrind"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        tuned = report(TUNED, names, folder, peers)
        report(OTHERS, names, folder, [])
        true = measure(["true"], folder, peers)
    print("true:", *(f"{tool} {took * 1000:.1f} ms" for tool, took in true.items()), sep="  ")
    return int(statistics.geometric_mean(tuned) > 2 or max(tuned) > 3.5
               or true["translator"] > 0.015)


if __name__ == "__main__":
    sys.exit(main())
