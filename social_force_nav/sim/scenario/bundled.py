"""The scenarios that come with the package."""

from pathlib import Path


def bundled_scenarios() -> dict[str, Path]:
    return {
        path.stem: path for path in sorted(Path(__file__).with_name("scenarios").glob("*.yaml"))
    }
