import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_an_installed_package_gets_every_file_of_the_source(tmp_path):
    """An editable install finds scenarios and templates that a wheel would lack."""
    steps = ["egg_info", "--egg-base", tmp_path, "build_py", "--build-lib", tmp_path]
    subprocess.run([sys.executable, "setup.py", *steps], cwd=ROOT, check=True)

    def files(folder):
        paths = (folder / "social_force_nav").rglob("*.*")
        return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}

    assert files(ROOT) - files(tmp_path) == set()


def test_a_library_that_fails_to_import_is_named_as_the_cause(tmp_path):
    (tmp_path / "numba.py").write_text("raise AttributeError('coverage has no types')")
    code = "from social_force_nav import Planner"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr.endswith("ImportError: cannot import Planner: coverage has no types\n")


@pytest.mark.parametrize(
    ("target", "distro", "extras"),
    [("demo", "", set()), ("demo", "jazzy", {"colcon"}), ("test", "jazzy", {"colcon", "test"})],
)
def test_make_installs_only_what_its_target_needs(target, distro, extras):
    variables = [f"ROS_DISTRO={distro}", f"PYTHON={sys.executable}"]
    command = ["make", "--dry-run", "--always-make", target, *variables]
    steps = subprocess.check_output(command, cwd=ROOT, text=True)
    assert set(re.findall(r'--editable "\.\[(.*?)]', steps)) == extras
