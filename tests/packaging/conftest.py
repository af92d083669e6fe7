import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("COUNTERS_BUILD_DIR", SOURCE / "build"))


class Unpacked:
    """The build's packages, unpacked into one root outside the checkout. None is installed."""

    def __init__(self, folder):
        self.source, self.build = SOURCE, BUILD
        self.folder = folder
        self.root = folder / "root"
        self.usr = self.root / "usr"
        self.environment = {
            "PATH": f"{self.usr}/bin:{os.environ['PATH']}", "HOME": str(folder), "LC_ALL": "C",
            "COUNTERS_STATE_DIR": str(folder / "state"),
        }
        # The builder's umask must not end up in the packages.
        self.run("sh", "-c", 'umask 077 && cpack --config "$0" -B packages',
                 BUILD / "CPackConfig.cmake")
        self.debs = {deb.name.split("_")[0]: deb for deb in folder.glob("packages/*.deb")}
        for deb in self.debs.values():
            self.run("dpkg-deb", "--extract", deb, self.root)

    def run(self, *command, **variables):
        """Returns the output of a command, which has to succeed."""
        done = subprocess.run(command, cwd=self.folder, env={**self.environment, **variables},
                              text=True, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("making Debian packages needs dpkg-dev")
    return Unpacked(tmp_path_factory.mktemp("deb"))
