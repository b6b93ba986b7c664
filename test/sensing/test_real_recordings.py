"""Real lasers in working order raise no alarm, however little they see."""

import numpy as np
import pytest

from social_force_nav import Robot, Scan, World
from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import ORIGIN
from social_force_nav.core.unicycle import AT_REST
from social_force_nav.sensing.monitor import FrozenScan, SensorMonitor
from social_force_nav.sensing.odometry import Odometry, OdometryHistory
from social_force_nav.sensing.outlook import outlook_of
from social_force_nav.sensing.scan_motion import SlipWatch
from social_force_nav.sensing.scans import ScanReader
from social_force_nav.sensing.sectors import FAILED

MOST_SCANS = 1000  # of each recording
TIMEOUT = 0.5  # s without a scan that is believed, which stops the robot


def alarms_in(path, most=MOST_SCANS):
    """A recording without odometry is taken to be at rest, as if that were wholly wrong."""
    file, history, world = dict(np.load(path)), OdometryHistory(), World()
    layout = [file[key] for key in ("angle_min", "angle_increment", "range_min", "range_max")]
    poses = file.get("sensor_pose", np.zeros((len(file["t"]), 3))).tolist()
    reader, monitor, slip_watch = ScanReader(Robot(radius=0.05).body), SensorMonitor(), SlipWatch()
    alarms, frozen_since = [], np.inf
    times = (file["t"] - file["t"][0])[:most].tolist()
    for time, ranges, pose in zip(times, file["ranges"], poses, strict=False):
        history.add(Odometry(time, Pose(*pose), AT_REST))
        reading = reader.read(Scan(ranges, *layout, sensor_pose=pose), time, time, history)
        try:
            sight, frozen_since = monitor.judge(reading, world, ORIGIN), np.inf
        except FrozenScan:
            frozen_since = min(frozen_since, time)
            alarms += [(time, "frozen")] * (time - frozen_since > TIMEOUT)
            continue
        monitor.expect(reading, np.ones(len(reading.points), bool))
        alarms += [(time, "covered")] * (outlook_of({"scan": sight}).trust == FAILED)
        alarms += [(time, "slipping")] * slip_watch.slips(reading, world, ORIGIN)
    return alarms


@pytest.mark.parametrize(
    "kind", ["no_return", "following", "building", "empty", "general", "negative", "labelled"]
)
def test_no_laser_is_taken_for_covered_and_no_wheel_for_slipping(data, kind):
    paths = sorted((data / "laser").glob(f"{kind}*.npz"))
    assert paths
    assert {path.stem: found for path in paths if (found := alarms_in(path))} == {}
