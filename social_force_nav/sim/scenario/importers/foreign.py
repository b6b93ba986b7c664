"""What the importers share."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict

ADDED_ROBOT = "it has no robot, so one is added, with a start and a goal far apart"


class Foreign(BaseModel):
    """Keeps the keys that it does not know, so that they can be named."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    def unused(self, prefix: str = "") -> list[str]:
        return [f"{prefix}{key}" for key in self.model_extra or ()]


def note_unused(names: Iterable[str], notes: list[str]) -> None:
    if unused := list(dict.fromkeys(names)):
        notes.append(f"no counterpart here, so left out: {', '.join(unused)}")


def stop_at(x: float, y: float, tolerance: float) -> dict[str, Any]:
    """Its tolerance is brought into the range that people can stand to."""
    return {"at": [x, y], "tolerance": min(max(tolerance, 0.25), 100)}
