import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_an_installed_package_gets_every_file_of_the_source(tmp_path):
    """An editable install finds scenarios and templates that a wheel would lack."""
    steps = ["egg_info", "--egg-base", tmp_path, "build_py", "--build-lib", tmp_path]
    subprocess.run([sys.executable, "setup.py", *steps], cwd=ROOT, check=True)

    def files(folder):
        paths = (folder / "social_force_nav").rglob("*.*")
        return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}

    assert files(ROOT) - files(tmp_path) == set()
