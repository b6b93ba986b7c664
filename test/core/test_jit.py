import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from social_force_nav.core import jit

KERNEL = """
from social_force_nav.core.jit import kernel
{imports}

@kernel
def scaled(value: float) -> float:
    return value * {factor}
"""


@pytest.fixture
def package(tmp_path):
    """A package of the same name that holds the compiler and what each test adds."""
    core = tmp_path / "social_force_nav" / "core"
    (core / "part").mkdir(parents=True)
    for folder in (core.parent, core, core / "part"):
        (folder / "__init__.py").touch()
    shutil.copy(jit.__file__, core)
    return core


def call(package: Path, **environment):
    """Returns what a fresh process computes, and what it says."""
    root = package.parents[1]
    code = "from social_force_nav.core.part.entry import scaled; print(scaled(1.0))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(root / "cache")} | environment
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=root,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return float(done.stdout), done.stderr


@pytest.mark.parametrize(
    ("imports", "factor"),
    [
        ("from social_force_nav.core.part.middle import FACTOR", "FACTOR"),
        ("from social_force_nav.core.part import (\n    middle,\n)", "middle.FACTOR"),
    ],
)
def test_an_edit_to_an_imported_file_recompiles_the_kernel(package, imports, factor):
    (package / "part/entry.py").write_text(KERNEL.format(imports=imports, factor=factor))
    (package / "part/middle.py").write_text("from social_force_nav.core.leaf import FACTOR")
    for value in (2.0, 3.0):
        (package / "leaf.py").write_text(f"FACTOR = {value}")
        assert call(package)[0] == value
