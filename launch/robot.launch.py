"""Drive a real robot. Start from config/robot.yaml."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from social_force_nav.ros.launching import end_the_launch, is_on, switch


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "params",
                default_value="",
                description="A parameter file with the robot's size and braking limit (required)",
            ),
            DeclareLaunchArgument("namespace", default_value="", description="For the nodes"),
            switch("namespaced_tf", False, "Read tf inside the namespace, as Nav2 does"),
            switch("leg_tracker", True, "Find people in the scans; false if you have a tracker"),
            switch("nav2", False, "Follow Nav2's paths, in place of taking goals"),
            switch("use_sim_time", False, "Run on /clock"),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    file = Path(given["params"]).expanduser()
    if not file.is_file():
        raise RuntimeError(
            f"params is '{given['params']}', but must name a file with the robot's size "
            "(robot.radius or robot.footprint) and braking limit (robot.max_deceleration); "
            "start from the package's config/robot.yaml"
        )
    # Switches that are off leave the file its say.
    clock = {"use_sim_time": True} if is_on(context, "use_sim_time") else {}
    role = {"hardware": True} | ({"nav2": True} if is_on(context, "nav2") else {})
    own_tf = is_on(context, "namespaced_tf") or is_on(context, "nav2")

    def node(executable: str, parameters: dict[str, bool], **more: object) -> Node:
        return Node(
            package="social_force_nav",
            executable=executable,
            namespace=given["namespace"] or None,
            parameters=[file, parameters],
            remappings=[("/tf", "tf"), ("/tf_static", "tf_static")] if own_tf else [],
            output="screen",
            **more,
        )

    started = [node("social_planner", clock | role, on_exit=end_the_launch)]
    if is_on(context, "leg_tracker"):
        started.append(node("leg_tracker", clock))
    return started
