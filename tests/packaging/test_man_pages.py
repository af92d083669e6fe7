"""The man pages say all that --help does."""
import gzip
import re
import subprocess

import pytest

PAGES = {"counterctl": "man1/counterctl.1.gz", "countersd": "man8/countersd.8.gz"}


def render(page):
    """As text whose paragraphs are one line each."""
    done = subprocess.run(["groff", "-man", "-Tascii", "-ww", "-P-cbou", "-rLL=2000n"],
                          input=gzip.decompress(page.read_bytes()), capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout.decode()


def page_of(unpacked, program):
    return render(unpacked.usr / "share/man" / PAGES[program])


def options(text):
    return set(re.findall(r"--[a-z][a-z-]+", text))


@pytest.mark.parametrize("program", PAGES)
def test_a_page_has_the_version_and_the_general_options(unpacked, program):
    page = page_of(unpacked, program)
    assert f"counters {unpacked.run(program, '--version').split()[1]}" in page
    section = re.search(r"^OPTIONS\n(.*?)^\S", page, re.MULTILINE | re.DOTALL)[1]
    general = unpacked.run(program, "--help").partition("Subcommands:")[0]
    assert options(section) >= options(general) > {"--help", "--socket"}
    assert not re.search("@[A-Z]+@", page)


def test_every_command_has_a_section_with_its_options(unpacked):
    general = unpacked.run("counterctl", "--help")
    commands = re.findall(r"^  ([a-z]+)  ", general, re.MULTILINE)
    _, *parts = re.split(r"^   (\S.*)\n", page_of(unpacked, "counterctl"), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2]))
    assert "run" in commands
    for command in commands:
        own = options(unpacked.run("counterctl", command, "--help")) - options(general)
        assert options(sections[command]) >= own
    assert "--state-dir" not in sections["run"]


def test_defaults_and_long_terms_keep_their_meaning(unpacked):
    page = " ".join(page_of(unpacked, "countersd").split())
    assert "--socket PATH Where to listen ($COUNTERS_SOCKET) --" in page
    assert "--socket-mode MODE Who may connect (default: 600) --" in page
    assert "--max-lease-time DURATION Duration of one lease (default: 1d) --" in page
