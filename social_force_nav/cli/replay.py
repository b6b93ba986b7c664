"""Track the people in a ROS 1 or ROS 2 recording, without ROS."""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("bag", type=Path, metavar="BAG", help="a .bag, .db3 or .mcap file, or a bag's folder")
    option(
        "--scan",
        action="append",
        default=[],
        metavar="TOPIC",
        help="may be repeated (default: the only laser, or /scan)",
    )
    option("--people", metavar="TOPIC", help="follow your own detector's people in place of legs")
    option("--map", type=Path, metavar="F.yaml", help="in the frame `map` (default: the bag's own)")
    option(
        "--frame", metavar="NAME", help="to track in; it must not jump (default: the odometry's)"
    )
    option("--report", type=Path, metavar="F.html", help="save a replay: .html, .gif or .png")
    option("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> int:
    from rich.console import Console
    from rich.progress import Progress

    from social_force_nav.sim.replay import replay_bag
    from social_force_nav.sim.report import check_report_path, save_report
    from social_force_nav.world.world import World

    if arguments.report:
        check_report_path(arguments.report)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Tracking", total=None)
        recording, findings = replay_bag(
            arguments.bag,
            scans=arguments.scan,
            people=arguments.people,
            frame=arguments.frame,
            world=arguments.map and World.from_map(arguments.map),
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
        if arguments.report:
            bar.update(task, description="Saving the report", total=None)
            save_report(recording, arguments.report)

    if arguments.json:
        print(json.dumps(findings.as_dict(), indent=2))
    else:
        saved = str(arguments.report or "nothing; add --report F.html to watch it")
        for label, value in [*findings.summary(), ("Saved", saved)]:
            print(f"{label:10}  {value}")
    return 0
