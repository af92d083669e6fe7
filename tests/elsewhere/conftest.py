import os
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "end_to_end"))
pytest.register_assert_rewrite("harness")
from harness import Site  # noqa: E402
from machines import Machines  # noqa: E402


@pytest.fixture(scope="module")
def machines(request):
    if "COUNTERS_TEST_NAMESPACES" not in os.environ:
        pytest.skip("sshd and Slurm need namespaces, and so root")
    started = Machines(has_slurm=request.module.HAS_SLURM)
    yield started
    started.close()


@pytest.fixture
def site(machines):
    """Over SSH the nodes do not see its folder. On the cluster they do."""
    parent = machines.top if machines.has_slurm else machines.top / "private"
    own = Site(Path(tempfile.mkdtemp(dir=parent)))
    own.environment.update(machines.environment, TMPDIR=str(parent))
    yield own
    own.close()
