import re

import numpy as np
import pytest
from PIL import Image

from social_force_nav import run_scenario
from social_force_nav.sim.scenario.episode_builder import build_episode
from social_force_nav.sim.scenario.loading import load_scenario

PEDSIM = """<?xml version="1.0" encoding="UTF-8"?>
<scenario>
  <obstacle x1="0" y1="0" x2="20" y2="0" colour="red"/>
  <waypoint id="Café" x="8" y="6" r="1.5"/>
  <waypoint id="out" x="18" y="6" r="1" b="2"/>
  <waypoint id="dock" x="15" y="0" r="1"/>
  <queue id="till" x="12" y="4" direction="90"/>
  <attraction id="shop" x="5" y="9" width="2" height="4" strength="10"/>
  <lift x="1"/>
  <agent x="1" y="1" n="1" dx="0" dy="0" type="2"><addwaypoint id="dock"/></agent>
  <agent x="4" y="4" n="3" dx="4" dy="2" type="3">
    <addwaypoint id="Café"/><addqueue id="till"/>
  </agent>
  <source x="4" y="8" n="2" dx="2" dy="2"><addwaypoint id="out"/></source>
</scenario>
"""
HUNAVSIM = """hunav_loader:
  ros__parameters:
    map: nowhere
    agents: [ann, bob, cat]
    global_goals: {1: {x: 5, y: 0}}
    ann:
      behavior: 4
      max_vel: 1.1
      radius: 0.3
      skin: 2
      init_pose: {x: 0, y: 1, h: 0.5}
      goal_radius: 0.6
      cyclic_goals: true
      goals: [g0, 1]
      g0: {x: 3, y: 4, h: 1.25}
    bob:
      group_id: 7
      behavior: {type: Curious, duration: 9, vel: 1}
      init_pose: {x: 9, y: 9}
      goals: [1]
    cat: {group_id: 7, init_pose: {x: 9, y: 8}, goals: [1]}
    dan: {init_pose: {x: 0, y: 0}}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / ("scene.xml" if text.startswith("<") else "agents.yaml")
        path.write_text(text, "utf-8")
        return load_scenario(path)

    return load


def test_a_pedsim_scene_keeps_its_meaning(load):
    scenario = load(PEDSIM)
    places, (elders, first_batch, source) = scenario.file.places, scenario.file.people
    assert scenario.world.walls.tolist() == [[[0, 0], [20, 0]]]
    assert (places["café"].tolerance, places["out"].exit) == (1.5, True)
    assert places["till"].queue[0] == pytest.approx((12, 3))
    assert places["attraction_shop"].at.bounds.tolist() == [[4, 7], [6, 11]]
    assert (elders.count, elders.speed, elders.loop) == (3, (0.9, 0.9), True)
    assert elders.start.bounds.tolist() == [[2, 3], [6, 5]]
    assert [stop.at for stop in elders.route] == ["café", "till"]
    assert (first_batch.count, source.rate, source.loop) == (2, 0.4, False)
    episode = build_episode(scenario)
    assert episode.robots[0].start[:2] == (1, 1)
    assert episode.robots[0].goal == pytest.approx((15, 0), abs=0.5)
    notes = "\n".join(scenario.notes)
    for named in ("<obstacle>'s colour", "<lift>", "robot.goal (15.0, 0.0)", "not batches"):
        assert named in notes


def test_a_hunavsim_file_keeps_its_meaning(load):
    scenario = load(HUNAVSIM)
    ann, pair = scenario.file.people
    stops = [scenario.file.places[stop.at] for stop in ann.route]
    assert (ann.attitude, ann.speed, ann.radius, ann.loop) == (
        "avoids",
        (1.1, 1.1),
        (0.3, 0.3),
        True,
    )
    assert (ann.start.corners, ann.start.heading) == (((0, 1),), 0.5)
    assert [(stop.at.corners[0], stop.tolerance) for stop in stops] == [
        ((3, 4), 0.6),
        ((5, 0), 0.6),
    ]
    assert (pair.attitude, pair.attention, pair.loop) == ("approaches", (9, 9), False)
    assert build_episode(scenario).pedestrians.people.groups.tolist() == [-1, 1, 1]
    notes = "\n".join(scenario.notes)
    for named in ("skin", "behavior.vel", "a goal's h", "dan", "nowhere.yaml", "cat starts beside"):
        assert named in notes


@pytest.mark.parametrize("size", [0, 0.5, 2])
@pytest.mark.parametrize("count", [1, 4])
def test_people_whose_start_box_lies_round_the_robot_start_beside_it(load, size, count):
    robot = '<agent x="1" y="1" n="1" type="2"/>'
    walkers = f'<agent x="1" y="1" n="{count}" dx="{size}" dy="{size}"/>'
    people = build_episode(load(f"<scenario>{robot}{walkers}</scenario>")).pedestrians.people
    distances = np.hypot(*(people.positions - 1).T)
    assert len(distances) == count
    assert 1.5 < distances.min() <= distances.max() < 3


@pytest.mark.parametrize("white_columns", [0, 80])
def test_hunavsims_people_walk_on_grey_floor_that_the_robot_has_not_seen(
    load, tmp_path, white_columns
):
    pixels = np.full((120, 160), 205, np.uint8)
    pixels[:, 160 - white_columns :] = 254
    Image.fromarray(np.pad(pixels, 2)).save(tmp_path / "nowhere.png")
    (tmp_path / "nowhere.yaml").write_text(
        "{image: nowhere.png, resolution: 0.1, origin: [-2, -2, 0], negate: 0,"
        " occupied_thresh: 0.65, free_thresh: 0.25}"
    )
    scenario = load(HUNAVSIM)
    episode = build_episode(scenario)
    assert episode.pedestrians.people.positions[0].tolist() == [0, 1]
    assert "unexplored" in "".join(scenario.notes)
    assert "used instead" not in "".join(scenario.notes)
    if white_columns:
        assert scenario.known_world.clearance([(0, 1)])[0] <= 0
        assert min(episode.robots[0].start[0], episode.robots[0].goal[0]) > 6
    assert run_scenario(scenario).arrived


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PEDSIM.replace('x="8"', 'x="8,5"'), "line 4, <waypoint>: x is 8,5, but must be a number"),
        (
            PEDSIM.replace('<addqueue id="till', '<addqueue id="til'),
            "called til; did you mean till?",
        ),
        (PEDSIM.replace('id="dock" x', 'id="out" x'), "line 6, <waypoint>: the id out is taken"),
        (PEDSIM.replace("</source>", ""), "not valid XML"),
        ("<launch/>", "begins with <scenario>"),
        ("<scenario>" + "<a>" * 99, "limit of 32 levels"),
        ('<!DOCTYPE s [<!ENTITY e "x">]><scenario/>', "declares the entity e"),
        (
            HUNAVSIM.replace("behavior: 4", "behavior: 9"),
            "ann: behavior.type: 9 is not a behaviour",
        ),
        (HUNAVSIM.replace("[g0, 1]", "[g1]"), "ann: goals lists g1, which has no x and y"),
        (
            HUNAVSIM.replace("bob, cat]", "bop]"),
            "agents lists bop, which has no entry; did you mean bob?",
        ),
    ],
)
def test_faults_are_named_in_the_files_own_terms(load, text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        load(text)


def test_the_published_scenes_run_as_they_are(data):
    counts = {}
    for path in sorted((data / "scenarios").glob("*/*")):
        people = build_episode(load_scenario(path)).pedestrians
        counts[path.stem] = len(people.people)
        people.step(1)
    assert list(counts.values()) == [5, 3, 9, 315, 8, 30, 30, 30]
