"""What we take from a user's Nav2 parameters, and what we change in them.

The launch files use this under ROS's own Python, so it needs none of our libraries.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from social_force_nav.ros.nav2.parameter_file import ParameterFile, Values

NAVIGATOR, CONTROLLER, SMOOTHER = "bt_navigator", "controller_server", "velocity_smoother"
COSTMAP = "local_costmap/local_costmap"
FORWARD, TURN = 0, -1  # axes of the smoother's limits, of which there are three or six
# For each of the robot's limits, the smoother's that bound it: parameter, axis and sign.
SMOOTHER_LIMITS = {
    "max_speed": [("max_velocity", FORWARD, 1)],
    "max_reverse_speed": [("min_velocity", FORWARD, -1)],
    "max_turn_rate": [("max_velocity", TURN, 1), ("min_velocity", TURN, -1)],
    "max_acceleration": [("max_accel", FORWARD, 1)],
    "max_deceleration": [("max_decel", FORWARD, -1)],
    "max_turn_acceleration": [("max_accel", TURN, 1), ("max_decel", TURN, -1)],
}
SMOOTHER_DEFAULTS = {  # of its source
    "max_velocity": [0.5, 0.0, 2.5],
    "min_velocity": [-0.5, 0.0, -2.5],
    "max_accel": [2.5, 0.0, 3.2],
    "max_decel": [-2.5, 0.0, -3.2],
}
# What MPPI, DWB, regulated pure pursuit and the graceful controller call the same limits.
CONTROLLER_LIMITS = {
    "max_speed": ["vx_max", "max_vel_x", "desired_linear_vel", "max_linear_vel", "v_linear_max"],
    "max_turn_rate": ["wz_max", "max_vel_theta", "v_angular_max"],
    "max_acceleration": ["ax_max", "acc_lim_x"],
    "max_deceleration": ["ax_min", "decel_lim_x"],
    "max_turn_acceleration": ["az_max", "acc_lim_theta"],
}
KEEPOUT_FILTER = 0  # as the `type` of a costmap filter's info server
TREES = {
    "default_nav_to_pose_bt_xml": "social_follow_path.xml",
    "default_nav_through_poses_bt_xml": "social_through_poses.xml",
}
LEAST_TIMEOUTS = {  # ms
    "default_server_timeout": 1000,
    "default_cancel_timeout": 1000,
    "wait_for_service_timeout": 24 * 3600 * 1000,  # our node may be started at any time
}
VELOCITY_TIMEOUT = 0.3  # s for which the smoother repeats our last command if we are killed


def smoother_limits(smoother: Values) -> dict[str, float]:
    """Those of the robot's limits that these parameters of the velocity smoother state."""
    stated = {name: _axes(name, smoother[name]) for name in SMOOTHER_DEFAULTS if name in smoother}
    return {
        limit: min(abs(stated[name][axis]) for name, axis, _ in bounds)
        for limit, bounds in SMOOTHER_LIMITS.items()
        if all(name in stated for name, _, _ in bounds)
    }


def planner_defaults(nav2: ParameterFile, given: Values) -> Values:
    """What Nav2's parameters say about the robot, less what the user has `given` our node."""
    costmap, controller = nav2.of(COSTMAP), nav2.of(CONTROLLER)
    limits = smoother_limits(nav2.of(SMOOTHER))
    limits.pop("max_reverse_speed", None)  # Nav2 allows it for recoveries; we reverse on request
    # The smoother's are often left as they came, above those that the robot has always kept to.
    for name, limit in _controller_limits(controller):
        limits[name] = min(limit, limits.get(name, math.inf))
    values: Values = {f"robot.{name}": limit for name, limit in limits.items()}
    if not given.keys() & {"robot.radius", "robot.footprint"}:
        if str(footprint := costmap.get("footprint") or "").strip("[] "):
            values["robot.footprint"] = str(footprint)
        else:
            values["robot.radius"] = _stated(costmap, "robot_radius")
    checker = _first(controller, "goal_checker_plugins", "goal_checker")
    values["goal_tolerance"] = _stated(controller, f"{checker}.xy_goal_tolerance")
    if (yaw := _stated(controller, f"{checker}.yaw_goal_tolerance")) is not None:
        values["planner.yaw_tolerance"] = min(yaw, math.pi)  # 6.28 is usual for any
    values["odom_topic"] = controller.get("odom_topic")
    values["scan_topics"] = list(dict.fromkeys(_scan_topics(costmap))) or None
    values["keepout_topic"] = next(_keepout_topics(nav2), None)
    return {name: value for name, value in values.items() if not (value is None or name in given)}


def speed_limit_topic(nav2: ParameterFile) -> str:
    return str(nav2.of(CONTROLLER).get("speed_limit_topic", "speed_limit"))


def adapt(nav2: ParameterFile, given: Values, trees: Path) -> None:
    """Hand the driving to our node, whose own parameters are `given`."""
    navigator, smoother = nav2.of(NAVIGATOR), nav2.of(SMOOTHER)
    changes: Values = {name: str(trees / file) for name, file in TREES.items()}
    for name, least in LEAST_TIMEOUTS.items():
        changes[name] = max(round(_number(name, navigator.get(name, least))), least)
    nav2.update(NAVIGATOR, changes)

    limits = {name: _axes(name, smoother.get(name, xyz)) for name, xyz in SMOOTHER_DEFAULTS.items()}
    for limit, bounds in SMOOTHER_LIMITS.items():
        wanted = _number(f"robot.{limit}", given.get(f"robot.{limit}", 0.0))
        for name, axis, sign in bounds:
            limits[name][axis] = sign * max(abs(limits[name][axis]), wanted)
    timeout = _number("velocity_timeout", smoother.get("velocity_timeout", VELOCITY_TIMEOUT))
    # Unscaled, it would limit each axis by itself, and bend the arc that we have checked.
    changes = {"scale_velocities": True, "velocity_timeout": min(timeout, VELOCITY_TIMEOUT)}
    nav2.update(SMOOTHER, limits | changes)


def _controller_limits(controller: Values) -> Iterator[tuple[str, float]]:
    plugin = _first(controller, "controller_plugins", "FollowPath")
    # From Lyrical, the rotation shim keeps the parameters of the controller that it wraps apart.
    for group in (plugin, f"{plugin}.primary_controller"):
        for limit, names in CONTROLLER_LIMITS.items():
            for name in (f"{group}.{name}" for name in names):
                if value := _stated(controller, name):
                    yield limit, abs(value)


def _scan_topics(costmap: Values) -> Iterator[str]:
    for layer in _names(costmap, "plugins"):
        for source in str(costmap.get(f"{layer}.observation_sources", "")).split():
            if costmap.get(f"{layer}.{source}.data_type", "LaserScan") == "LaserScan":
                yield costmap.get(f"{layer}.{source}.topic", source)


def _keepout_topics(nav2: ParameterFile) -> Iterator[str]:
    for node in nav2.blocks.values():
        if "mask_topic" in node and node.get("type", KEEPOUT_FILTER) == KEEPOUT_FILTER:
            yield node["mask_topic"]


def _first(values: Values, name: str, default: str) -> str:
    return next(iter(_names(values, name)), default)


def _names(values: Values, name: str) -> list[str]:
    if not isinstance(names := values.get(name, []), list):
        raise ValueError(f"{name} is {names!r}, but must be a list of names")
    return names


def _axes(name: str, axes: Any) -> list[float]:
    if not isinstance(axes, list) or len(axes) < 3:
        raise ValueError(f"{SMOOTHER}'s {name} is {axes}, but must be [x, y, theta]")
    return [_number(name, value) for value in axes]


def _stated(values: Values, name: str) -> float | None:
    return _number(name, values[name]) if name in values else None


def _number(name: str, value: Any) -> float:
    """From text too: ROS reads 1e-1 as a number, and PyYAML does not."""
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{name} has {value!r}, which is no number") from None
