from itertools import pairwise

import numpy as np
import pytest

from social_force_nav import People, World
from social_force_nav.core.geometry import drive
from social_force_nav.core.poses import ORIGIN
from social_force_nav.sensing.deskew import Deskewer
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.scanner import Scanner

CORNERS = [(-2, -1.5), (3, -1.5), (3, 0.5), (2, 0.5), (2, 2.5), (-2, 2.5), (-2, -1.5)]
ROOM = World(walls=list(pairwise(CORNERS)))
PASSER_BY = People([(1, 1.5)], velocities=[(0.5, 0)], ids=[0])


def corrected(laser, turn_rate):
    """The last scan of a robot that stands for a second, and then turns for three."""
    scanner, deskewer, pose = Scanner(laser, np.random.default_rng(0)), Deskewer(), ORIGIN
    for time in np.arange(80) / 20:
        pose = drive(pose, 0.2 * (time > 1), turn_rate * np.clip(2 * (time - 1), 0, 1), 0.05)
        if (scan := scanner.read(pose, ROOM, PASSER_BY, time)) is not None:
            last = deskewer.correct(scan, scan.stamp, time + 0.01)
    return last


@pytest.mark.parametrize("turn_rate", [-1.5, 0.6])
@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("driver", ["rplidar", "lds01", "ldlidar", "urg_node"])
def test_walls_stay_in_place_in_whichever_order_the_beams_are_listed(driver, backwards, turn_rate):
    scan = corrected(Laser(driver=driver, backwards=backwards), turn_rate)
    assert np.percentile(ROOM.clearance(scan.points()), 85) < 0.03
