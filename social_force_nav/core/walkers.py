"""The records that the crowd's kernels work on."""

from typing import Annotated, Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.jit import Ints2D
from social_force_nav.core.wall_tree import Walls

# One element of a record array; compiled code reads its fields as attributes.
Record = Any

ELLIPTICAL, CIRCULAR, HEADED, ANTICIPATING = range(4)
WALLS_FELT = 3  # enough for a dead end


def _record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


WALKER = _record(
    x="f8",
    y="f8",
    vx="f8",
    vy="f8",
    heading_x="f8",  # a unit vector
    heading_y="f8",
    goal_x="f8",
    goal_y="f8",
    aim_x="f8",  # the point of the route that they walk towards
    aim_y="f8",
    face_x="f8",  # what they look at while standing, or NaN
    face_y="f8",
    listed_x="f8",  # where they were when their neighbours were listed
    listed_y="f8",
    felt_x="f8",  # where they were when their walls were chosen
    felt_y="f8",
    way_x="f8",  # a unit vector towards the aim
    way_y="f8",
    wished_speed="f8",  # along it: less than `speed` near the goal, and 0 while they stand
    push_x="f8",  # the acceleration by all that is round them
    push_y="f8",
    radius="f8",
    speed="f8",  # desired
    id="i8",
    group="i8",
    random="u8",  # a generator each, so that the order of work does not matter
    intent_x="f4",  # the desired velocity
    intent_y="f4",
    turn_rate="f4",
    mass="f4",
    heed="f4",
    tolerance="f4",
    slack="f4",  # while they rest: how far from the goal they let themselves be pushed
    clearance="f4",  # from the nearest wall, at `felt`
    leash="f4",  # how far from `felt` their walls hold, and no wall can be reached
    sway="f4",  # fluctuation, in standard deviations
    density="f4",  # of the people close round them, in the calibrated model
    blocked="f4",  # s for which they have been held up
    claim="f4",  # to go first: their own time held up, or that of whom they yield to
    yielding="f4",  # s for which they will go on yielding
    yield_x="f4",  # the direction of that claim
    yield_y="f4",
    yield_side="f4",  # 1 to step to the left of it, -1 to the right
    walls=("i4", WALLS_FELT),
    neighbour_count="i4",
    mate="i4",  # the next row in a ring through the group
    route="i4",  # a row of the table of routes
    keeps_aim="?",  # at the next look
    arrived="?",
    resting="?",
    carried="?",  # moved from outside, so they feel nobody
)

# What the neighbours see of a walker during one sub-step.
BODY = _record(
    x="f8", y="f8", radius="f4", vx="f4", vy="f4", intent_x="f4", intent_y="f4", claim="f4"
)

ATTRACTION = _record(x="f8", y="f8", strength="f8", reach="f8", since="f8", fade="f8")

# The parameters of all models, which `datatypes.laws` explains; those that a model lacks are 0.
_PARAMETERS = """
    max_step relaxation_time relaxation_rate passing_side fluctuation fluctuation_time
    strength reach wall_strength wall_reach wall_range core stiffness friction
    sight_cosine unseen_weight look_ahead speed_cap cohesion group_length group_width
    sideways_gain sideways_damping turn_gain turn_damping
    time_gap crowded_time_gap crowding_range urging company headway_credit lane_cost creep
    rivalry corner_time_gap jam_density capacity capacity_range robot_gap
    sight berth side_bias keep_side swerve shuffle sideways_time
"""
LAW = _record(kind="i4", **dict.fromkeys(_PARAMETERS.split(), "f4"))

WalkerArray = Annotated[NDArray[np.void], numba.from_dtype(WALKER)[::1]]
BodyArray = Annotated[NDArray[np.void], numba.from_dtype(BODY)[::1]]
AttractionArray = Annotated[NDArray[np.void], numba.from_dtype(ATTRACTION)[::1]]
LawArray = Annotated[NDArray[np.void], numba.from_dtype(LAW)[::1]]


class CrowdState(NamedTuple):
    walkers: WalkerArray  # the crowd's own people, then bystanders, then robots
    bodies: BodyArray
    lists: Ints2D  # of neighbours, for the crowd's own people
    laws: LawArray  # one
    attractions: AttractionArray
    walls: Walls
    robots: int  # their first row
    leeway: float  # how far anybody may move before the lists are out of date
