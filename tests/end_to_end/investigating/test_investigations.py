"""Small versions of the worked investigations, and what their tutorial says of them."""
import os
import platform
import re

import pytest

from harness import SANITIZED, SOURCE, finish, median

pytestmark = pytest.mark.skipif(SANITIZED, reason="other tests take the same paths, in less time")


def investigate(site, name, *arguments):
    # Debian's compilers come first: others may need a home of their own.
    path = f"{site.bin}:/usr/bin:{os.environ['PATH']}"
    script = SOURCE / "examples" / name / "run.sh"
    return finish(site.spawn(script, *arguments, env={"PATH": path})).stdout


def numbers(text):
    return [int(number.replace(",", "")) for number in re.findall(r"[†‡]([\d,]+)", text)]


def test_what_debug_info_and_overflow_checks_cost_rust(site):
    elements = 400_000
    output = investigate(site, "rust_sum", elements, "-r", 1)
    *later, first = site.json("list")["runs"]
    run = site.json("show", first["id"])
    cases = {tuple(build["settings"][name] for name in ("opt", "debug", "checks")):
             run["cases"][build["side"]] for build in run["comparison"]["builds"]}
    each = {key: median(case, "instructions") / elements for key, case in cases.items()}
    assert each["0", "0", "off"] + 2 < each["0", "2", "off"] < each["0", "2", "on"] - 2
    assert each["3", "2", "off"] == pytest.approx(each["3", "0", "off"], abs=0.05)
    assert each["3", "0", "off"] + 2 < each["3", "0", "on"]
    faults = [median(case, "page-faults") for case in cases.values()]
    assert max(faults) - min(faults) < 15 and min(faults) > elements / os.sysconf("SC_PAGESIZE")

    if platform.machine() == "x86_64":
        plain, debugged = site.json("show", later[0]["id"])["cases"]
        assert median(debugged, "max-stack") - median(plain, "max-stack") >= 16 * 10_000

    *_, unoptimised, optimised = output.split("\n$ ")
    spills = [numbers(pair) for pair in re.findall(r"[†‡][\d,]+ → [†‡][\d,]+$", unoptimised, re.M)]
    assert sum(after - before for before, after in spills) > elements
    checked, unchecked = re.findall(r"instructions: (\d+) vector", optimised)
    assert int(checked) == 0 < int(unchecked)


def test_the_loop_that_gccgo_deletes_is_flagged(site):
    output = investigate(site, "gccgo", "-bench", "Mix", "-count", 4, "-benchtime", "5000000x")
    rows = {line.split()[0].split("-")[0]: line for line in output.splitlines() if line}
    assert "optimised away" in rows["MixUnused"] and "optimised away" not in rows["Mix"]
    assert rows["geometric"].split()[2:9] == ["of", "1", *rows["Mix"].split()[1:6]]


def test_a_template_is_totalled_and_listed_by_type(site):
    _, totalled, singly = investigate(site, "templates", 300).split("\n$ ")
    total, = (line for line in totalled.splitlines() if line.startswith("insertion_sort"))
    parts = [line for line in singly.splitlines() if line.startswith("insertion_sort<")]
    assert len(parts) == int(total.split()[-2]) == 4
    assert sum(numbers(part)[0] for part in parts) == numbers(total)[0]
    assert sum(int(part.split()[-1]) for part in parts) == int(total.split()[-1])
