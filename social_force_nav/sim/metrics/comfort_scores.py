"""Time to collision, social work and group intrusion, added up over a run."""

import numpy as np

from social_force_nav.core.footprint import Footprint
from social_force_nav.core.geometry import Pose
from social_force_nav.datatypes.outline import as_discs
from social_force_nav.datatypes.people import People
from social_force_nav.sim.episode import Episode
from social_force_nav.sim.metrics.comfort import Bystanders, measure_comfort

TIME_TO_COLLISION_LIMIT = 10.0  # s; a run without a collision course counts as this


class Comfort:
    """Call `update` after each step."""

    def __init__(self, episode: Episode, body: Footprint) -> None:
        self.time_to_collision: float | None = None  # the least so far; None until somebody comes
        self.social_work = self.group_intrusion = 0.0
        self._episode, self._body = episode, body

    def update(self, pose: Pose, speed: float, people: People) -> None:
        episode = self._episode
        discs = as_discs(people, episode.outlines)
        soonest, work, intrudes = measure_comfort(
            self._body,
            pose,
            speed,
            Bystanders(discs.positions, discs.velocities, discs.radii, discs.groups),
            episode.world.tree,
            np.empty((len(discs), 3)),
        )
        if len(discs):
            before = self.time_to_collision
            self.time_to_collision = min(
                soonest, TIME_TO_COLLISION_LIMIT if before is None else before
            )
        self.social_work += work * episode.period
        self.group_intrusion += intrudes * episode.period
