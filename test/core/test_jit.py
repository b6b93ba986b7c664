import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from social_force_nav.core import jit, kernel_cache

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
    for module in (jit, kernel_cache):
        shutil.copy(module.__file__, core)
    (core / "part/entry.py").write_text(KERNEL.format(imports="", factor=2.0))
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


def test_only_a_start_that_compiles_says_so(package):
    assert call(package)[1].count("Compiling") == 1
    assert call(package) == (2.0, "")
    assert "Compiling" in call(package, NUMBA_CPU_NAME="generic")[1]


def test_the_same_source_at_another_path_is_not_compiled_again(package, tmp_path):
    """As colcon's build folder is, beside the source."""
    call(package)
    copy = shutil.copytree(package.parent, tmp_path / "build" / "social_force_nav")
    assert call(copy / "core", NUMBA_CACHE_DIR=str(tmp_path / "cache")) == (2.0, "")


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: bytes(len(data))],
    ids=["empty", "truncated", "zeroed"],
)
def test_a_damaged_cache_file_is_replaced(package, tmp_path, suffix, damage):
    call(package)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert call(package)[0] == 2.0
    assert call(package) == (2.0, "")


def test_a_home_that_cannot_be_written_compiles_each_time_and_says_the_cure(package, tmp_path):
    home = tmp_path / "home"
    home.touch()  # not even root can make a folder in a file
    (package / "part/entry.py").write_text(
        KERNEL.format(imports="from social_force_nav.core.leaf import FACTOR", factor="FACTOR")
    )
    for value in (2.0, 3.0):
        (package / "leaf.py").write_text(f"FACTOR = {value}")
        result, said = call(package, HOME=str(home), XDG_CACHE_HOME="", NUMBA_CACHE_DIR="")
        assert result == value
        assert said.count("set NUMBA_CACHE_DIR") == 1
