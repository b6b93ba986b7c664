"""How real laser drivers report, each on a device that is typical of it."""

from typing import Any, Literal, NamedTuple

LaserDriver = Literal[
    "gazebo",
    "rplidar",
    "sick_safety",
    "lds01",
    "lds02",
    "ldlidar",
    "ydlidar",
    "urg_node",
    "sick_tim",
    "mir",
]


class _Device(NamedTuple):
    no_return: tuple[str, ...]  # the last is also what it reads of things too close
    dropout: float
    stamp: str
    rate: float
    beams: int
    field_of_view: float
    range_min: float
    range: float
    beam_jitter: int = 0
    backwards: bool = False
    blind_range: float = 0.0
    range_max: float | None = None
    trimmed: bool = False

    def as_keys(self) -> dict[str, Any]:
        # The mirror turns once for each scan, and measures only within the field of view.
        sweep = self.field_of_view / 360 / self.rate
        return self._asdict() | {"too_close": self.no_return[-1], "sweep": sweep}


# As ROBOTIS-GIT/ld08_driver reports it, in transform.cpp and lipkg.cpp.
_LDS02 = _Device(("nan",), 0.1, "end", 10, 220, 360, 0.0, 8, 20, backwards=True)._replace(
    blind_range=0.16, range_max=100, trimmed=True
)
# Ranges are what the device reaches. Other drivers too declare more in `range_max`: sick_scan_xd
# 100 m, ldlidar 25 m, and ydlidar 12 m or more.
_DEVICES = {
    "rplidar": _Device(("inf",), 0.06, "start", 5.5, 720, 360, 0.15, 12, backwards=True),
    "sick_safety": _Device(("inf",), 0.0, "end", 25, 715, 275, 0.1, 40),
    "lds01": _Device(("zero",), 0.1, "end", 5, 360, 360, 0.12, 3.5, backwards=True),
    "lds02": _LDS02,
    "ldlidar": _Device(("nan",), 0.05, "end", 10, 445, 360, 0.02, 12, 10, backwards=True),
    "ydlidar": _Device(("zero",), 0.1, "start", 7, 720, 360, 0.12, 10),
    "urg_node": _Device(("nan", "under_min"), 0.05, "start", 10, 683, 240, 0.02, 5.6),
    "sick_tim": _Device(("zero",), 0.05, "start", 15, 811, 270, 0.05, 25),
    "mir": _Device(("range_max", "over_max", "zero"), 0.04, "start", 12.5, 541, 270, 0.05, 29),
}
PRESETS: dict[str, dict[str, Any]] = {"gazebo": {"rate": 10}} | {
    name: device.as_keys() for name, device in _DEVICES.items()
}
