"""The robot's footprint, in the forms that the planner's kernels probe it in."""

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.footprint import Footprint, measure_point_gaps
from social_force_nav.core.geometry import Pose
from social_force_nav.core.planner.costs import Hull
from social_force_nav.datatypes.robot import Robot
from social_force_nav.perception.poses import ORIGIN

DISC_ACCURACY = 0.02  # m by which the discs may miss the outline
# Times the overhang. A long body keeps its front this much farther from walls, since it must swing
# its tail towards them to turn away.
TAIL_ROOM = 0.12


class Outline:
    def __init__(self, robot: Robot) -> None:
        self.body = robot.body
        corners = self.body.edges[:, :2]
        low, high = corners.min(axis=0), corners.max(axis=0)
        self.hull = Hull._make(
            np.array([*(low + high) / 2, *(high - low) / 2, self.body.rounding], np.float32)
        )
        self.nose = float(high[0] + self.body.rounding)
        self.half_width = float(abs(corners[:, 1]).max() + self.body.rounding)
        self.overhang = self.body.reach - self.half_width  # 0 for a disc
        self.rim = _rim(self.body, spacing=0.1)
        self.discs = (
            np.array([(0.0, 0.0, robot.radius)])
            if robot.footprint is None
            else self._covering_discs()
        )

    def gaps_to(self, points: NDArray[np.float64], pose: Pose) -> NDArray[np.float64]:
        gaps = np.empty(len(points))
        measure_point_gaps(self.body, pose, points, gaps)
        return gaps

    def _covering_discs(self) -> NDArray[np.float64]:
        """Inscribed discs, each chosen to follow the most of the outline that is still bare."""
        rim = _rim(self.body, spacing=self.body.reach / 40)
        spans = np.linspace(rim.min(axis=0), rim.max(axis=0), 41).T
        centres = np.stack(np.meshgrid(*spans), axis=-1).reshape(-1, 2)
        radii = -self.gaps_to(centres, ORIGIN)
        # Corners are candidates too, so that every point of the rim can be covered.
        centres = np.vstack([centres[radii > 0], rim])
        radii = np.concatenate([radii[radii > 0], np.zeros(len(rim))])
        covers = np.linalg.norm(centres[:, None] - rim, axis=2) < radii[:, None] + DISC_ACCURACY
        chosen = []
        while covers.size:
            chosen.append(np.argmax(covers.sum(axis=1) + 1e-3 * radii))
            covers = covers[:, ~covers[chosen[-1]]]
        tail_room = TAIL_ROOM * self.overhang * (centres[chosen, 0] >= 0)
        return np.column_stack([centres[chosen], radii[chosen] + DISC_ACCURACY / 2 + tail_room])


def _rim(body: Footprint, spacing: float) -> NDArray[np.float64]:
    if body.rounding:
        angles = np.linspace(0, 2 * np.pi, 4 * int(2 * body.reach / spacing + 2), endpoint=False)
        return body.rounding * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.vstack(
        [
            np.linspace(start, end, int(np.linalg.norm(end - start) / spacing) + 1, endpoint=False)
            for start, end in body.edges.reshape(-1, 2, 2)
        ]
    )
