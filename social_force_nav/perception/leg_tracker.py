"""People from the scans of a laser at leg height."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.core import alignment, blobs, free_space, legs, walls
from social_force_nav.core.geometry import Pose
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.scan import Scan
from social_force_nav.perception.candidates import Candidates, Sighted
from social_force_nav.perception.leg_classifier import fitted
from social_force_nav.perception.motion import empty_at
from social_force_nav.perception.poses import ORIGIN, compose, invert, place, turn
from social_force_nav.perception.sweep import Sweep
from social_force_nav.world.world import World

# The log-odds that make a candidate a person. The more other things there are in view to
# mistake, the less doubt can be afforded about each.
LEAST_PROOF, USUAL_RIVALS, PROOF_PER_RIVALRY = 1.3, 10, 2.5
# Each second, a person's credit grows by their log-odds and by itself, less the upkeep. So one who
# has been convincing for a while outlasts doubts, and a lucky piece of furniture does not.
FIRST_CREDIT, MOST_CREDIT, UPKEEP = 0.1, 5.0, 2.0
# How long someone with full credit is reported unseen (s): in plain view, and out of it.
GRACE, HIDDEN = 0.15, 0.8
OWN_SPACE = 0.45  # m; a lone leg this near to a person is theirs
KERNELS = (
    alignment.align,
    alignment.sample_surfaces,
    blobs.find_blobs,
    free_space.compare,
    free_space.mark_empty,
    legs.measure_cues,
    legs.pair_blobs,
    walls.measure_clearance,
)


class LegTracker:
    """Finds people who walk or stand, from a laser that may be moving.

    With a `world`, which can be replaced at any time, nothing on the map is taken for a person.
    Several lasers may take turns.
    """

    def __init__(self, *, world: World | None = None) -> None:
        self.world = world
        self.classifier = fitted()
        self._candidates = Candidates()
        for kernel in KERNELS:
            kernel.compile()

    def step(self, time: float, scan: Scan, *, odom_frame: ArrayLike = ORIGIN) -> People:
        """The people at the time of this scan, in the frame of its `sensor_pose`.

        That frame must not jump. If it is not the world's, `odom_frame` is its pose in the world.
        """
        stamp = checks.seconds("time", time) if scan.stamp is None else scan.stamp
        sensor = ORIGIN if scan.sensor_pose is None else Pose(*scan.sensor_pose.tolist())
        on_map = compose(Pose(*checks.finite("odom_frame", odom_frame, (3,)).tolist()), sensor)
        candidates = self._candidates
        self._judge(candidates.observe(stamp, Sweep(scan, self.world, on_map), sensor))
        tracks, shown = candidates.tracks, self._shown(stamp)
        frame = compose(sensor, invert(candidates.laser))
        return People(
            place(frame, tracks.positions[shown]),
            velocities=turn(frame.yaw, tracks.velocities[shown]),
            radii=tracks.radii[shown],
            ids=tracks.ids[shown],
            stamp=stamp,
        )

    def _judge(self, sighted: Sighted) -> None:
        credits, places = self._candidates.dossiers["credit"], self._candidates.tracks.positions
        odds, credit = self.classifier.log_odds(sighted.evidence), credits[sighted.rows]
        rivalry = math.log(max((1 + np.count_nonzero(odds < 0)) / USUAL_RIVALS, 1.0))
        convincing = odds > LEAST_PROOF + PROOF_PER_RIVALRY * rivalry
        for index in np.flatnonzero(convincing & (credit <= 0) & ~sighted.paired):
            apart = np.hypot(*(places[credits > 0] - places[sighted.rows[index]]).T)
            convincing[index] = not (apart < OWN_SPACE).any()
        credit = np.minimum(credit + (odds + credit - UPKEEP) * sighted.spans, MOST_CREDIT) * (
            credit > 0
        )
        credits[sighted.rows] = np.maximum(credit, FIRST_CREDIT * convincing)

    def _shown(self, stamp: float) -> NDArray[np.bool_]:
        dossiers, tracks = self._candidates.dossiers, self._candidates.tracks
        patience = np.where(empty_at(self._candidates.view, tracks.positions), GRACE, HIDDEN)
        unseen = stamp - dossiers["last_seen"]
        return unseen < patience * np.sqrt(dossiers["credit"] / MOST_CREDIT)
