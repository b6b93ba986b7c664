import json
import re
import sys
from urllib.parse import unquote

import pytest

from social_force_nav.cli import main

OWN_PLANNER = """
from types import SimpleNamespace

class Straight:
    def __init__(self, robot, **options): pass
    def set_goal(self, goal, **options): pass
    def step(self, time, pose, twist, **inputs):
        return SimpleNamespace(linear=1.0, angular=0.0, status="moving", reason="")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delenv("SOCIAL_FORCE_NAV_DATA", raising=False)
    (tmp_path / "own_planner.py").write_text(OWN_PLANNER)
    return tmp_path


def bench(words):
    return main(["bench", "--jobs", "1", *words.split()])


def test_ones_own_planner_scores_the_same_in_one_process_and_in_two(capsys):
    words = "circle5 --planner own_planner:Straight --episodes 6 --seed 40 --json"
    assert bench(words) == 0
    [alone] = json.loads(capsys.readouterr().out)
    assert bench(f"{words} --jobs 2") == 0
    assert json.loads(capsys.readouterr().out) == [alone]
    assert alone["success"]["value"] < 0.5 < alone["contact_by_robot"]["value"]
    assert set(alone["failures"]["touched a person"]) <= set(range(40, 46))


def test_the_report_links_to_replays_of_failed_episodes(folder, capsys):
    planners = "--planner own_planner:Straight --planner dwa"
    assert bench(f"circle5 {planners} --episodes 2 --report é#1.html") == 0
    assert re.search(r"Success.*0\.000", capsys.readouterr().out)
    links = re.findall(r'href="([^"#]*)"', (folder / "é#1.html").read_text("utf-8"))
    assert len(links) >= 2
    assert all("Verdict" in (folder / unquote(link)).read_text("utf-8") for link in links)


def test_a_scenario_is_a_suite(capsys):
    assert bench("corridor --planner reactive --episodes 1 --json") == 0
    [row] = json.loads(capsys.readouterr().out)
    assert (row["suite"], row["planner"], row["episodes"]) == ("corridor", "reactive", 1)


def test_rounds_are_also_shown_by_scene(folder, capsys):
    assert bench("rounds --planner reactive --episodes 2 --quick --report r.html") == 0
    printed = capsys.readouterr().out
    assert re.search(r"all +corridor +lobby", printed)
    assert "nobody there" not in printed
    assert "<th>lobby</th>" in (folder / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("circle2", "did you mean circle20?"),
        ("recorded", "needs --data"),
        ("rounds-maps", "needs --data"),
        ("buildings --data .", "maps/"),
        ("circle5 --planner ocra", "did you mean orca?"),
        ("circle5 --planner own_planner:Bent", "has no attribute 'Bent'"),
        ("circle5 --planner own_planner.py:Straight", "without .py"),
        ("circle5 --planner json:JSONDecoder", "has no method set_goal"),
        ("queue --planner holonomic-orca", "circle suites alone"),
        ("circle20-pillars --planner holonomic-orca", "does not heed pillars"),
        ("circle5 --report out.gif", "must end in .html"),
    ],
)
def test_a_mistake_gets_one_message(capsys, words, message):
    assert bench(words) == 2
    assert message in capsys.readouterr().err
