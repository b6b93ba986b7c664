"""People from the scans of a laser at leg height."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.core import wall_tree
from social_force_nav.core.geometry import Pose
from social_force_nav.core.jit import compile_kernels
from social_force_nav.core.laser import free_space
from social_force_nav.core.perception import icp, leg_features, scan_changes, segmentation
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.scan import Scan
from social_force_nav.perception.candidates import Candidates, Sighted
from social_force_nav.perception.deskew import Deskewer
from social_force_nav.perception.leg_classifier import fitted
from social_force_nav.perception.poses import ORIGIN, compose, invert, move_people, sensor_of
from social_force_nav.perception.scan_matching import empty_at
from social_force_nav.perception.segmented_scan import SegmentedScan
from social_force_nav.world.world import World, world_or_open

# The log-odds that make a candidate a person, by how many other things are in view. The more
# there are to mistake, the less doubt can be afforded about each.
RIVALS, PROOFS = (9, 16, 24), (1.0, 2.8, 4.0)
# Each second, a person's credit grows by their log-odds and by itself, less the upkeep. So one who
# has been convincing for a while outlasts doubts, and a lucky piece of furniture does not.
FIRST_CREDIT, MOST_CREDIT, UPKEEP = 0.1, 5.0, 2.0
# How long someone with full credit is reported unseen (s): in plain view, and out of it.
GRACE, HIDDEN = 0.15, 0.8
OWN_SPACE = 0.45  # m; a lone leg this near to a person is theirs
FIRST_LOOK = 0.6  # s


class LegTracker:
    """Finds people who walk or stand, from a laser that may be moving.

    With a `world`, which can be replaced at any time, nothing that rests on the map is a person.
    Several lasers may take turns.
    """

    def __init__(self, *, world: World | None = None) -> None:
        self.world = None if world is None else world_or_open(world)
        self.classifier = fitted()
        self._candidates, self._deskewer = Candidates(), Deskewer()
        compile_kernels(icp, segmentation, scan_changes, leg_features, wall_tree, free_space)

    def step(self, time: float, scan: Scan, *, odom_frame: ArrayLike = ORIGIN) -> People:
        """The people at the time of this scan, in the frame of its `sensor_pose`.

        That frame must not jump. If it is not the world's, `odom_frame` is its pose in the world.
        """
        checks.instance("scan", scan, Scan, "a Scan")
        time = checks.seconds("time", time)
        scan = self._deskewer.correct(scan, time if scan.stamp is None else scan.stamp, time)
        stamp = time if scan.stamp is None else scan.stamp
        sensor = sensor_of(scan)
        on_map = compose(Pose(*checks.finite("odom_frame", odom_frame, (3,)).tolist()), sensor)
        candidates = self._candidates
        self._judge(candidates.observe(stamp, SegmentedScan(scan, self.world, on_map), sensor))
        people = candidates.tracks[self._shown(stamp)]
        return move_people(compose(sensor, invert(candidates.laser)), people)

    def _judge(self, sighted: Sighted) -> None:
        credits = self._candidates.features["credit"]
        odds, credit = self.classifier.log_odds(sighted.evidence), credits[sighted.rows]
        convincing = odds > np.interp(np.count_nonzero(odds < 0), RIVALS, PROOFS)
        for index in np.flatnonzero(convincing & (credit <= 0) & ~sighted.paired):
            convincing[index] = self._may_be_a_lone_leg(sighted.rows[index])
        earned = (odds + credit - UPKEEP) * sighted.spans * (credit > 0)
        credits[sighted.rows] = np.clip(credit + earned, FIRST_CREDIT * convincing, MOST_CREDIT)

    def _may_be_a_lone_leg(self, row: int) -> bool:
        """Not before there are scans to tell it from a post, nor if it is someone's other leg."""
        candidates = self._candidates
        places = candidates.tracks.positions
        apart = np.hypot(*(places[candidates.features["credit"] > 0] - places[row]).T)
        return candidates.views.span > FIRST_LOOK and not (apart < OWN_SPACE).any()

    def _shown(self, stamp: float) -> NDArray[np.bool_]:
        features, tracks = self._candidates.features, self._candidates.tracks
        patience = np.where(empty_at(self._candidates.view, tracks.positions), GRACE, HIDDEN)
        unseen = np.maximum(stamp - features["last_seen"], 0.0)
        return unseen < patience * np.sqrt(features["credit"] / MOST_CREDIT)
