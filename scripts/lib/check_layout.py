"""Checks that no include runs back up, and that no folder is crowded. Reads a list of files."""
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# The other top-level folders that each may include, as in docs/architecture.md.
USES = {
    "libcounters": "",
    "kernels": "",
    "base": "",
    "proto": "base",
    "analysis": "base proto",
    "views": "base proto",
    "exchange": "base proto analysis",
    "translator": "libcounters",
    "engine": "base proto analysis exchange kernels translator",
    "daemon": "base proto engine",
    "profile": "base proto analysis engine",
    "experiments": "base proto analysis engine exchange",
    "client": "base proto analysis engine exchange daemon profile experiments views",
}
MOST_FILES = 22

Include = tuple[Path, Path]


def find_includes(files: list[Path]) -> Iterator[Include]:
    for file in files:
        if file.parts[0] in USES and file.suffix in (".cpp", ".hpp"):
            for name in re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE):
                if Path(name).parts[0] in USES:
                    yield file, Path(name)


def find_cycle(includes: list[Include], unit_of: Callable[[Path], str]) -> Iterator[str]:
    graph: dict[str, set[str]] = defaultdict(set)
    for file, header in includes:
        if unit_of(file) != unit_of(header):
            graph[unit_of(header)].add(unit_of(file))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as cycle:
        yield "these include each other: " + " -> ".join(cycle.args[1])


def find_faults(files: list[Path]) -> Iterator[str]:
    includes = list(find_includes(files))
    for file, header in includes:
        if header.parts[0] not in (file.parts[0], *USES[file.parts[0]].split()):
            yield f"{file} may not include {header}"

    def module_of(file: Path) -> str:
        return str(file.with_suffix(""))

    # A file that lies beside folders is a part of its own, above some of them and below others.
    outer = {file.parent.parent for file in files}
    yield from find_cycle(includes, module_of)
    yield from find_cycle(
        includes, lambda file: module_of(file) if file.parent in outer else f"{file.parent}/")

    for folder, count in Counter(file.parent for file in files).items():
        if count > MOST_FILES and folder != Path("docs"):
            yield f"{folder} holds {count} files; split it by their jobs"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults([Path(line) for line in sys.stdin.read().splitlines()])) or 0)
