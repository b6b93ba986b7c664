"""Nav2 on the robot of `rounds`, with its MPPI controller or with ours, for `score`."""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch.action import Action
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.logging import launch_config
from launch_ros.actions import SetParameter

from social_force_nav.ros.nav2.parameter_file import ParameterFile, node_of

LAUNCH_FILES = {
    "mppi": ("nav2_bringup", "bringup_launch.py"),
    "social": ("social_force_nav", "nav2.launch.py"),
}


def generate_launch_description() -> LaunchDescription:
    changes = str(Path(__file__).with_name("nav2_changes.yaml"))
    return LaunchDescription(
        [
            DeclareLaunchArgument("controller", choices=list(LAUNCH_FILES)),
            DeclareLaunchArgument("changes", default_value=changes),
            OpaqueFunction(function=include),
        ]
    )


def include(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    nav2 = ParameterFile(get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml")
    for keys, values in ParameterFile(Path(given["changes"])).blocks.items():
        nav2.update(node_of(keys), values)
    nav2.save(file := Path(launch_config.log_dir, "benchmark_params.yaml"))
    package, name = LAUNCH_FILES[given["controller"]]
    source = AnyLaunchDescriptionSource(str(get_package_share_path(package) / "launch" / name))
    # The benchmark gives the map, and the robot's place in it.
    arguments = {"params_file": str(file), "use_localization": "False"}
    # The servers' heartbeats cost more than the driving does, and a busy machine misses them.
    no_bonds = [SetParameter(name, 0.0) for name in ("bond_timeout", "bond_heartbeat_period")]
    return [*no_bonds, IncludeLaunchDescription(source, launch_arguments=arguments.items())]
