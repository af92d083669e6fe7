"""The packaged completion, called as bash calls it."""
import re

import pytest

DRIVER = """
source "$0"
COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
read -r _ _ function _ < <(complete -p "$1")
"$function" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def complete(unpacked, line):
    words = re.split(" |(=)", line)
    words = [word for word in words if word is not None]
    if line.endswith("="):
        words.pop()
    script = unpacked.usr / "share/bash-completion/completions" / words[0]
    return set(unpacked.run("bash", "-c", DRIVER, script, *words).split())


@pytest.mark.parametrize("line, expected", [
    ("counterctl ru", "run"),
    ("counterctl --json --socket run sta", "status"),
    ("counterctl --format=json sta", "status"),
    ("counterctl run su", "sum"),
    ("counterctl show l", "last"),
    ("counterctl run sum --var", "--variant"),
    ("counterctl list --var", ""),
    ("counterctl run sum --strict --exc", "--exclusive"),
    ("counterctl run sum --fill ", "random ones zero"),
    ("counterctl run sum --type=", "u8 u32 u64 f32 f64"),
    ("counterctl run sum --variant scalar,av", "scalar,avx2 scalar,avx512"),
    ("counterctl run sum -r ", ""),
    ("counterctl list --format=js", "json"),
    ("counterctl list --state c", "cancelled"),
    ("counterctl --state-dir root/usr/libe", "root/usr/libexec"),
    ("counterctl run -- countersd", "countersd"),
    ("countersd --max-q", "--max-queued"),
    ("countersd --socket root/usr/bin/counterc", "root/usr/bin/counterctl"),
])
def test_it_offers(unpacked, line, expected):
    assert complete(unpacked, line) == set(expected.split())


def test_it_offers_every_command(unpacked):
    commands = re.findall(r"^  ([a-z]+)  ", unpacked.run("counterctl", "--help"), re.MULTILINE)
    assert complete(unpacked, "counterctl ") == set(commands) > {"run"}


def test_it_offers_every_option(unpacked):
    options = re.findall(r"^  (?:-.,)?(--[a-z-]+)", unpacked.run("countersd", "--help"), re.M)
    assert complete(unpacked, "countersd ") == set(options) > {"--cpus"}
