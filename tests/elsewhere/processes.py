from pathlib import Path


def processes_named(*names):
    """The live ones, on all nodes."""
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, rest = status.read_text().split("(", 1)[1].rsplit(") ", 1)
        except (OSError, IndexError):
            continue
        if name in [each[:15] for each in names] and rest[0] != "Z":
            found.append(int(status.parent.name))
    return found


def leftovers():
    return processes_named("counterctl", "counters-launcher", "counters-worker", "sleep", "ssh")
