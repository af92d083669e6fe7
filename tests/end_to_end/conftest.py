import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "wire")
from harness import BUILD, NOBODY, Site  # noqa: E402


@pytest.fixture
def make_site():
    sites = []

    def make():
        # Not pytest's folder: its path is too long for a socket, and closed to other users.
        folder = Path(tempfile.mkdtemp(prefix="counters-"))
        folder.chmod(0o755)
        sites.append(Site(folder))
        return sites[-1]

    yield make
    for each in sites:
        each.close()
        shutil.rmtree(each.folder)


@pytest.fixture
def site(make_site):
    """No daemon runs, so counterctl embeds the service."""
    return make_site()


@pytest.fixture
def served(site):
    site.start_daemon("--socket-mode", "666")
    return site


@pytest.fixture(params=["embedded", "daemon"])
def either(request, site):
    if request.param == "daemon":
        site.start_daemon()
    return site


@pytest.fixture
def unprivileged(site):
    """Root becomes nobody, with a copy of the programs that it may execute."""
    if os.geteuid() == 0:
        for part in ("bin", "libexec"):
            shutil.copytree(BUILD / part, site.folder / part)
            for path in (site.folder / part, *(site.folder / part).rglob("*")):
                path.chmod(0o755)
        os.chown(site.folder, NOBODY, NOBODY)
        site.bin = site.folder / "bin"
        site.uid = NOBODY
    return site


@pytest.fixture
def two_cores(site):
    if site.ctl("run", "sum", "--cores", 2, "--size", "1T", status=2).stderr.count("at most 1"):
        pytest.skip("this machine has one core")
