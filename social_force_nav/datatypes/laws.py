"""The parameters of the pedestrian models. The defaults are the published values."""

import math
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from social_force_nav.core import walkers
from social_force_nav.datatypes.base_settings import SIGNS, Settings

# m/s²; weaker pushes are left out, which keeps each sum within 0.001 of that over all pairs.
NEGLIGIBLE = 2e-4


def _positive(default: float, most: float, description: str) -> Any:
    return Field(default, gt=0, le=most, description=description)


def _or_zero(default: float, most: float, description: str) -> Any:
    return Field(default, ge=0, le=most, description=description)


class Law(Settings):
    """What all models share."""

    kind: ClassVar[int]
    fitted: ClassVar[tuple[str, ...]]  # the parameters that a few seconds of walking can tell
    core: ClassVar[float] = 0.5  # the share of the radius that no pressure squeezes into a wall
    # People for whom none is given: mean and deviation of the speed, and bounds of the rest.
    speeds: ClassVar[tuple[float, float]] = (1.34, 0.26)
    radii: ClassVar[tuple[float, float]] = (0.25, 0.35)
    masses: ClassVar[tuple[float, float]] = (80.0, 80.0)

    max_step: float = _positive(0.01, 0.1, "Longest sub-step (s)")
    relaxation_time: float = Field(
        default=0.5, ge=0.1, le=10, description="τ, to reach a velocity (s)"
    )
    field_of_view: float = _positive(200.0, 360, "2φ, in which things have full weight (degrees)")
    unseen_weight: float = _or_zero(0.5, 1, "c, the weight of what is out of view")
    fluctuation: float = _or_zero(0.0, 10, "Standard deviation of random sideways pushes (m/s²)")
    fluctuation_time: float = _positive(1.0, 100, "How long one such push lasts (s)")
    group_width: float = _or_zero(0.5, 100, "d_o, beside a group's centre, before it pulls (m)")

    def ranges(self, fastest: float, lightest: float) -> tuple[float, float]:
        """The gaps (m) beyond which people and walls are not felt."""
        raise NotImplementedError

    @property
    def body_stiffness(self) -> float:
        """The force (N) per metre that a body is compressed; 0 where people do not push."""
        return 0.0

    @classmethod
    def limits(cls, name: str) -> tuple[float, float]:
        """The least and the greatest value of a parameter."""
        rules = cls.model_fields[name].metadata
        bounds = [getattr(rule, key) for rule in rules for key in SIGNS if hasattr(rule, key)]
        return min(bounds), max(bounds)

    def record(self) -> NDArray[np.void]:
        """As the kernels take it."""
        record = np.zeros(1, walkers.LAW)
        for name, value in self._parameters().items():
            record[name] = value
        return record

    def _parameters(self) -> dict[str, float]:
        values = self.model_dump()
        half_angle = math.radians(values.pop("field_of_view") / 2)
        return values | {
            "kind": self.kind,
            "core": self.core,
            "sight_cosine": math.cos(half_angle),
            "relaxation_rate": 1 / self.relaxation_time,
        }


def _fading_distance(acceleration: float, reach: float) -> float:
    return reach * math.log(max(acceleration / NEGLIGIBLE, 1.0))


class Published(Law):
    """Groups hold together as in Farina et al. 2017, since the older papers have none."""

    group_length: float = _or_zero(1.0, 100, "d_f, likewise ahead of it or behind (m)")
    cohesion: float = _or_zero(200.0, 1e4, "k1g and k2g, the size of that pull (N)")


class Sfm1995(Published):
    """Helbing and Molnár 1995: elliptical potentials between points, in accelerations."""

    kind = walkers.ELLIPTICAL
    fitted = ("relaxation_time", "potential", "reach", "look_ahead", "wall_potential")
    radii = (0.25, 0.25)

    max_step: float = _positive(0.02, 0.1, "Longest sub-step (s)")
    potential: float = _or_zero(2.1, 100, "V0, between people (m²/s²)")
    reach: float = Field(
        default=0.3, ge=0.02, le=2, description="Sigma, over which it falls by e (m)"
    )
    wall_potential: float = _or_zero(10.0, 100, "U0, of walls (m²/s²)")
    wall_reach: float = Field(
        default=0.2, ge=0.02, le=2, description="R, over which it falls by e (m)"
    )
    look_ahead: float = _or_zero(2.0, 5, "Δt, for which the other's stride is foreseen (s)")
    speed_cap: float = Field(default=1.3, ge=1, le=5, description="Top speed over desired speed")

    def ranges(self, fastest: float, lightest: float) -> tuple[float, float]:
        # The long reach takes in many people at the limit, so each must count for less.
        minor_axis = _fading_distance(5 * self.potential / self.reach, self.reach)
        half_stride = 0.5 * self.speed_cap * fastest * self.look_ahead
        return (
            half_stride + math.hypot(minor_axis, half_stride),
            _fading_distance(self.wall_potential / self.wall_reach, self.wall_reach),
        )

    def _parameters(self) -> dict[str, float]:
        values = super()._parameters()
        values["strength"] = values.pop("potential") / self.reach
        values["wall_strength"] = values.pop("wall_potential") / self.wall_reach
        return values


class Sfm2000(Published):
    """Helbing, Farkas and Vicsek 2000: discs that repel, compress and rub, in newtons."""

    kind = walkers.CIRCULAR
    fitted: ClassVar[tuple[str, ...]] = ("relaxation_time", "strength", "reach")

    strength: float = _or_zero(2000.0, 1e5, "A, the repulsion of people and walls at contact (N)")
    reach: float = Field(default=0.08, ge=0.02, le=2, description="B, over which it falls by e (m)")
    stiffness: float = _or_zero(1.2e5, 1e7, "k, of a compressed body (kg/s²)")
    friction: float = _or_zero(2.4e5, 1e7, "κ, of sliding bodies (kg/(m s))")

    @property
    def body_stiffness(self) -> float:
        return self.stiffness

    def ranges(self, fastest: float, lightest: float) -> tuple[float, float]:
        distance = _fading_distance(self.strength / lightest, self.reach)
        return distance, distance

    def _parameters(self) -> dict[str, float]:
        return super()._parameters() | {"wall_strength": self.strength, "wall_reach": self.reach}


class Hsfm(Sfm2000):
    """Farina et al. 2017: the forces of the 2000 model, on bodies with a heading."""

    kind = walkers.HEADED
    fitted = (*Sfm2000.fitted, "sideways_damping", "turn_gain")
    masses = (60.0, 90.0)

    sideways_gain: float = _or_zero(1.0, 10, "k_o, the share of a sideways force that acts")
    sideways_damping: float = _or_zero(500.0, 1e5, "k_d, against moving sideways (kg/s)")
    turn_gain: float = _or_zero(0.3, 1, "k_λ, of the heading per newton of drive (1/(N s²))")
    turn_pole_ratio: float = Field(
        default=3.0, ge=1, le=10, description="Alpha, of the heading's poles"
    )

    def _parameters(self) -> dict[str, float]:
        values = super()._parameters()
        ratio = values.pop("turn_pole_ratio")
        return values | {"turn_damping": (1 + ratio) * math.sqrt(self.turn_gain / ratio)}


class Calibrated(Law):
    """Ours: headed and anticipating, in accelerations. benchmarks/fit_calibrated.py fits it."""

    kind = walkers.ANTICIPATING
    fitted = (
        "relaxation_time",
        "strength",
        "time_gap",
        "crowded_time_gap",
        "company",
        "capacity",
        "berth",
        "swerve",
        "side_bias",
        "wall_strength",
    )
    core = 0.85
    speeds = (1.55, 0.18)
    radii = (0.17, 0.19)

    max_step: float = _positive(0.1, 0.1, "Longest sub-step (s)")
    unseen_weight: float = _or_zero(0.838, 1, "The weight of what is behind")
    fluctuation: float = _or_zero(0.3, 10, "Standard deviation of random sideways pushes (m/s²)")
    strength: float = _or_zero(2.29, 100, "The repulsion of people at contact (m/s²)")
    reach: float = _positive(0.141, 0.3, "Over which it falls by e (m)")
    wall_strength: float = _or_zero(12.1, 100, "The repulsion of walls at contact (m/s²)")
    wall_reach: float = _positive(0.12, 0.3, "Over which it falls by e (m)")
    stiffness: float = _or_zero(150.0, 1e4, "Of bodies that overlap (1/s²)")
    time_gap: float = _positive(0.309, 5, "Kept to the person in the way (s)")
    crowded_time_gap: float = _or_zero(1.6, 20, "Added per square of the density ahead (s m⁴)")
    crowding_range: float = _positive(2.1, 3, "Within which that density is felt (m)")
    urging: float = _or_zero(0.55, 1, "The share of the density behind that counts against it")
    company: float = _or_zero(0.0673, 0.5, "The share of their speed that people drop among others")
    keep_side: float = _or_zero(0.3, 5, "Swerve to one's side, for each oncoming person on it")
    headway_credit: float = _or_zero(0.05, 1, "Added to the gap to that person (m)")
    lane_cost: float = _or_zero(2.3, 100, "Added too, if they are a body's width off line (m)")
    creep: float = _or_zero(0.397, 1, "The speed that no lack of headway goes below (m/s)")
    rivalry: float = _or_zero(0.877, 100, "How much people who merge shorten their time gap (m⁴)")
    corner_time_gap: float = _or_zero(1.55, 5, "Added to it just before a corner or a jamb (s)")
    jam_density: float = _positive(7.0, 20, "The density ahead at which people stop (1/m²)")
    capacity: float = _positive(2.45, 20, "The most that speed times density reaches (1/(m s))")
    capacity_range: float = _positive(0.925, 1.5, "Within which that density is felt (m)")
    robot_gap: float = _or_zero(0.47, 1, "Kept from a robot, beyond the gap kept from a person (m)")
    sight: float = Field(default=3.0, ge=3, le=10, description="The gap at which swerves start (m)")
    berth: float = _positive(0.375, 2, "The gap at which people would like to pass (m)")
    side_bias: float = _or_zero(0.15, 2, "How much farther they go to keep to their side (m)")
    swerve: float = _or_zero(0.8, 10, "Tangent of the turn away from one person close ahead")
    shuffle: float = _or_zero(0.6, 20, "The sideways push for a swerve of 1 (m/s²)")
    sideways_time: float = _positive(0.2, 2, "In which a sideways velocity dies away (s)")

    def ranges(self, fastest: float, lightest: float) -> tuple[float, float]:
        return self.sight, _fading_distance(self.wall_strength, self.wall_reach)


MODELS: dict[str, type[Law]] = {
    "calibrated": Calibrated,
    "sfm1995": Sfm1995,
    "sfm2000": Sfm2000,
    "hsfm": Hsfm,
}
DEFAULT_MODEL = "calibrated"


def law_of(model: str | Law) -> Law:
    if isinstance(model, Law):
        return model
    if not isinstance(model, str) or model not in MODELS:
        raise ValueError(f"model is {model!r}, but must be one of {', '.join(MODELS)}")
    return MODELS[model]()
