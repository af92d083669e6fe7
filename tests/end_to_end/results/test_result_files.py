"""Damaged runs, edited exports and very large result files."""
import csv
import io
import json
import sqlite3

import pytest

from harness import QUICK, WORKLOAD


def import_one(site, name):
    (site.folder / name).write_text(f"Benchmark{name} 1 5 ns/op\n")
    return site.json("import", name, "--label", "all")["added"][0]["id"]


def overwrite_record(site, run, data):
    database = sqlite3.connect(site.state / "runs.db")
    with database:
        database.execute("UPDATE run_data SET data = ?"
                         " WHERE run = (SELECT number FROM runs WHERE id = ?)", (data, run))
    database.close()


def exported_ids(text):
    return {run["id"] for run in json.loads(text)["runs"]}


@pytest.mark.parametrize("data", [b"\x0a\xff no run", b""])
def test_a_damaged_run_is_named_and_the_others_are_exported(either, data):
    first, damaged, last = (import_one(either, name) for name in ("First", "Damaged", "Last"))
    overwrite_record(either, damaged, data)
    for names in ((), ("all",), (first, damaged, last)):
        result = either.ctl("export", *names, status=1)
        assert exported_ids(result.stdout) == {first, last}
        assert result.stderr.count(f"counterctl delete {damaged[:12]}") == 1
    text = either.ctl("export", "--format", "csv", status=1).stdout
    assert {row["case"] for row in csv.DictReader(io.StringIO(text))} == {"First", "Last"}
    assert "BenchmarkLast" in either.ctl("export", "--format", "go", status=1).stdout

    (either.folder / "backup").write_text("earlier")
    either.ctl("export", damaged, "-o", "backup", status=1)
    assert (either.folder / "backup").read_text() == "earlier"


def test_a_zeroed_page_costs_the_export_one_run(site):
    sound = import_one(site, "Sound")
    (site.folder / "large").write_text("BenchmarkLarge 1 5 ns/op 7 only-in-samples/op\n" * 2000)
    damaged = site.json("import", "large")["added"][0]["id"]
    database = sqlite3.connect(site.state / "runs.db")
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    size, = database.execute("PRAGMA page_size").fetchone()
    database.close()
    pages = bytearray((site.state / "runs.db").read_bytes())
    within = [at for at in range(0, len(pages), size)
              if pages.count(b"only-in-samples", at, at + size) > 20]
    middle = within[len(within) // 2]
    pages[middle:middle + size] = bytes(size)
    (site.state / "runs.db").write_bytes(pages)

    result = site.ctl("export", status=1)
    assert exported_ids(result.stdout) == {sound}
    assert f"counterctl delete {damaged[:12]}" in result.stderr


def test_no_run_is_blamed_for_a_store_that_cannot_be_read(site):
    run = import_one(site, "Any")
    (site.state / "runs.db").write_bytes(b"no database" * 1000)
    assert "counterctl delete" not in site.ctl("export", run, status=1).stderr


def test_an_export_without_its_spec_is_refused(site, make_site):
    site.ctl(*QUICK)
    export = json.loads(site.ctl("export").stdout)
    del export["runs"][0]["spec"]
    other = make_site()
    (other.folder / "edited").write_text(json.dumps(export))
    assert "no spec with a workload" in other.ctl("import", "edited", status=2).stderr
    assert other.states() == {}


def test_runs_of_every_kind_and_ending_import(site, make_site):
    (site.folder / "suite.toml").write_text(
        f'[set]\nn = 1\n[defaults]\nrepeat = 3\n'
        f'[[benchmark]]\nname = "a"\ncommand = "{WORKLOAD} regions {{n}}"\n'
        f'[[benchmark]]\nname = "b"\ncommand = "test {{n}} = 7"\n')
    (site.folder / "main.c").write_text("int main(void) { return N; }")
    commands = [("run", "sum", "--size", "4K,8K", "--fill", "zero", "-r", 1),
                ("run", "sum", "-r", 9999, "--timeout", "50ms"),
                ("run", "--timeout", "50ms", "--", "sleep", "5"),
                ("run", "--", "false"),
                ("compare", "true", "false"),
                ("compare", "-r", 3, "--fail-above", "5%", f"{WORKLOAD} regions 1", "true", "true"),
                ("run", "--suite", "suite.toml"),
                ("compare", "--suite", "suite.toml", "--set", "n=1,2"),
                ("matrix", "-r", 3, "--set", "n=0,00,x", "--build", "cc -DN={n} main.c -o {out}",
                 "{out}")]
    for command in commands:
        site.ctl(*command, status=None)
    site.ctl("export", "-o", "all.json")
    assert len(make_site().json("import", site.folder / "all.json")["added"]) == len(commands)


def test_impossible_counts_are_pointed_out_on_import(site):
    (site.folder / "counts").write_text(
        "5000000000,,instructions,9,100.00,,\n2000000,,cycles,9,100.00,,\n")
    assert "impossible" in site.ctl("import", "counts").stderr


def test_sides_follow_their_first_use_and_gather_their_runs(site):
    parts = [("b", "X", 100), ("a", "X", 200), ("c", "X", 400), ("a", "Y", 30), ("b", "Y", 10)]
    (site.folder / "all").write_text("".join(
        f"note: {note}\n" + f"Benchmark{name} 1 {time} ns/op\n" * 5 + "PASS\n"
        for note, name, time in parts))
    result = site.json("diff", "all", "--by", "note")
    assert result["sides"] == ["note=b", "note=a", "note=c"]
    assert {(row["side"], row["name"]): row["ratio"] for row in result["rows"]} == {
        (1, "X"): 2, (1, "Y"): 3, (2, "X"): 4}
    assert "has a 'other'" in site.ctl("diff", "all", "--by", "other", status=2).stderr


def test_very_many_samples_are_stored_compared_and_exported(either):
    for name, scale in (("old", 1), ("new", 3)):
        times = [scale * (100 + index % 3) for index in range(300_000)]
        (either.folder / name).write_text(
            json.dumps({"results": [{"command": "a", "times": times}]}))
    either.ctl("import", "old", "--label", "stored")
    assert either.json("import", "old", "--label", "stored")["added"] == []
    row, = either.json("diff", "stored", "new")["rows"]
    assert (row["verdict"], row["base_samples"], row["ratio"]) == ("WORSE", 300_000, 3)
    assert either.ctl("export", "--format", "go").stdout.count("BenchmarkA\t") == 300_000


def write_libtest(site, name, times):
    (site.folder / name).write_text(
        "".join(f"test sum ... bench: {time} ns/iter (+/- 1)\n" for time in times))


def test_one_value_passes_no_gate_but_appended_runs_do(site):
    write_libtest(site, "old", [200])
    write_libtest(site, "new", [100])
    result = site.ctl("diff", "old", "new", "--fail-above", "5%", status=4)
    assert "one sample is too few" in result.stdout and "append the output" in result.stderr
    write_libtest(site, "old", [200, 201, 202, 203])
    write_libtest(site, "new", [100, 101, 102, 103])
    assert site.json("diff", "old", "new", "--fail-above", "5%")["verdict"] == "BETTER"


def test_no_gate_passes_over_a_benchmark_of_another_metric(site):
    for name, time in (("old", 200), ("new", 100)):
        (site.folder / name).write_text("".join(json.dumps([
            {"name": "sum", "unit": "ns", "value": time + run},
            {"name": "serve", "unit": "req/s", "value": time + run}]) + "\n" for run in range(4)))
    site.ctl("diff", "old", "new", "--fail-above", "5%", status=4)
    site.ctl("diff", "old", "new", "--fail-above", "5%", "--metric", "wall-time")


def test_a_folder_of_criterion_is_a_side_unless_a_label_has_its_name(site):
    for name, time in (("old", 100), ("new", 400)):
        folder = site.folder / name / "criterion/sum/new"
        folder.mkdir(parents=True)
        (folder / "benchmark.json").write_text('{"full_id": "sum", "directory_name": "sum"}')
        (folder / "sample.json").write_text(json.dumps({"iters": [1] * 4, "times": [time] * 4}))
    assert site.json("diff", "old", "new")["verdict"] == "WORSE"
    site.ctl("import", "old", "--label", "new")
    assert site.json("diff", "old", "new")["geomean"] == 1
