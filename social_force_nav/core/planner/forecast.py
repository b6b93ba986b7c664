"""Where people will be at each step of a rollout, and how sure that is.

Positions are float32 and relative to where the robot starts, so that the loops vectorise.
"""

import math
from typing import NamedTuple

from social_force_nav.core.jit import Floats, Floats3D, Ints, Singles2D, kernel

LANES = 8  # rows are padded to a multiple of this, which leaves the vector loops no remainder
SPREAD_TIME = 2.0  # s; later uncertainty adds little, since the robot will have replanned by then
NOTICED_WITHIN = 4.5  # m from where the robot can be


class Cast(NamedTuple):
    """The people to forecast."""

    paths: Floats3D  # (steps + 1, people, 2), relative to the robot
    radii: Floats
    blur: Floats  # uncertainty of position now (m)
    drift: Floats  # its growth (m/s)
    substance: Floats


class Forecast(NamedTuple):
    """For each step of a rollout, a row of the people who can matter during it."""

    counts: Ints
    x: Singles2D  # at the step's start
    y: Singles2D
    vx: Singles2D
    vy: Singles2D
    radius: Singles2D
    blur: Singles2D  # uncertainty of the position (m)
    drift: Singles2D  # how fast it grows (m/s)
    substance: Singles2D  # 1 for a person; less for the space between the members of a group


@kernel
def fill_forecast(cast: Cast, times: Floats, speed: float, forecast: Forecast) -> None:
    """Keep, for each step, those who may come near a robot with this top speed.

    `times` count from now, and so include the latency.
    """
    for step in range(len(times) - 1):
        count, duration = 0, times[step + 1] - times[step]
        lead = SPREAD_TIME * (1.0 - math.exp(-((times[step + 1] / SPREAD_TIME) ** 1.2)))
        for person in range(len(cast.radii)):
            x, y = cast.paths[step, person, 0], cast.paths[step, person, 1]
            if x * x + y * y > (NOTICED_WITHIN + speed * times[step + 1] + cast.radii[person]) ** 2:
                continue
            forecast.x[step, count], forecast.y[step, count] = x, y
            forecast.vx[step, count] = (cast.paths[step + 1, person, 0] - x) / duration
            forecast.vy[step, count] = (cast.paths[step + 1, person, 1] - y) / duration
            forecast.radius[step, count] = cast.radii[person]
            forecast.blur[step, count] = cast.blur[person] + cast.drift[person] * lead
            forecast.drift[step, count] = cast.drift[person]
            forecast.substance[step, count] = cast.substance[person]
            count += 1
        while count % LANES:
            forecast.x[step, count], forecast.substance[step, count] = 1e3, 0.0
            count += 1
        forecast.counts[step] = count
