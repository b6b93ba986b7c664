"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Typed, frozen and checked once: the one source of defaults, ROS parameters and doc tables."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
