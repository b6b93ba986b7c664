"""Every contact of a run, and whether the robot moved into something that it had been shown.

It is to blame if the contact was its own motion's doing, and a stop, ordered one cycle after it had
been shown the thing, would have spared it on this very base. A thing has been shown when:

- it is on the map, and localisation is right;
- it is fixed, and a delivered beam ended on it near the place of the contact;
- it is a person, and the tracker has reported them since they last set off or turned. A stop is no
  excuse. Positions alone take a while to show a velocity;
- it is a person who stands, and a delivered beam ended on their legs since they stopped. A scan
  shows no velocity, so without a tracker only legs count, and only those that stand.

The geometry here is the test's own, so that it shares no mistake with the planner's.
"""

import math
from typing import NamedTuple

import numpy as np
from closed_loop import PERSON_RADIUS, TICK, Track

from social_force_nav import World
from social_force_nav.core.unicycle import AT_REST
from social_force_nav.sim.hardware.laser import HALF_STANCE, LEG_RADIUS

SPACING = 0.01  # m, between the points that stand for a fixed thing's outline
SAME_PLACE = 0.15  # m; a hit farther from a contact showed another part of the thing
TOWARDS_PERSON = 0.05  # m/s; slower than this, it is they who walked into the robot
TO_SHOW_VELOCITY = 0.5  # s of positions
LONGEST_STOP = 15.0  # s


class Contact(NamedTuple):
    time: float
    place: complex
    thing: str
    speed: float  # m/s, of the touching part of the robot, towards the thing
    blamed: bool = False
    why: str = ""

    def __str__(self):
        where = f"({self.place.real:.2f}, {self.place.imag:.2f})"
        return f"{self.thing} at {where}, {self.time:.2f} s, {self.speed:.2f} m/s: {self.why}"


def contacts_of(run):
    """In order of time, up to the first with a fixed thing, after which a run means nothing."""
    trial, found = run.trial, []
    for kind, polygons in (("wall", trial.walls), ("obstacle", trial.obstacles)):
        for polygon in polygons:
            if contact := _touch_of_fixed(trial.robot, run.track.states, polygon, kind):
                found.append(_judge_fixed(run, contact, polygon))
    end = min((contact.time for contact in found), default=math.inf)
    for walker in trial.walkers:
        touches = _touches_of_person(trial, run.track.states, walker)
        found += [_judge_person(run, contact, walker) for contact in touches]
    return sorted((one for one in found if one.time <= end), key=lambda contact: contact.time)


def violations_of(run):
    return [str(contact) for contact in contacts_of(run) if contact.blamed]


def gaps_to(robot, pose, points):
    """From the footprint at a pose to each point (as x + iy); negative inside."""
    return _offsets(robot, (points - complex(*pose[:2])) * np.exp(-1j * pose[2]))[0]


def outline_of(polygon):
    corners = _complex(polygon)
    sides = zip(corners, np.roll(corners, -1), strict=True)
    return np.concatenate([np.linspace(a, b, 2 + int(abs(b - a) / SPACING)) for a, b in sides])


def _complex(points):
    return np.asarray(points, float) @ (1, 1j)


def _offsets(robot, points):
    """Gaps to points in the robot's frame, and the outward normals. Footprints are convex."""
    if robot.footprint is None:
        return abs(points) - robot.radius, np.exp(1j * np.angle(points))
    corners = _complex(robot.footprint)
    sides = np.roll(corners, -1) - corners
    along = (points[:, None] - corners) / sides
    offsets = (along - np.clip(along.real, 0, 1)) * sides
    nearest = offsets[np.arange(len(points)), abs(offsets).argmin(axis=1)]
    signs = np.where((along.imag > 0).all(axis=1) | (along.imag < 0).all(axis=1), -1, 1)
    return signs * abs(nearest), signs * np.exp(1j * np.angle(nearest))


def _contact(robot, state, point, thing):
    time, x, y, yaw, speed, turn_rate = state
    local = (point - complex(x, y)) * np.exp(-1j * yaw)
    normal = _offsets(robot, np.array([local]))[1][0]
    return Contact(time, point, thing, ((speed + 1j * turn_rate * local) / normal).real)


def _touch_of_fixed(robot, states, polygon, kind):
    near = states[World(polygons=[polygon]).clearance(states[:, 1:3]) <= robot.radius]
    outline = outline_of(polygon) if len(near) else None
    for state in near:
        points = outline[abs(outline - complex(*state[1:3])) <= robot.radius]
        if len(points) and (gaps := gaps_to(robot, state[1:4], points)).min() <= 0:
            return _contact(robot, state, points[gaps.argmin()], kind)
    return None


def _discs_of(trial, walker, times):
    """(discs, times) centres, and their radius: the body, or the legs if only lasers show them."""
    places = _complex(walker.positions(times))
    if trial.tracker:
        return places[None], PERSON_RADIUS
    stance = 1j * HALF_STANCE * np.exp(1j * walker.heading)
    return np.array([places + stance, places - stance]), LEG_RADIUS


def _touches_of_person(trial, states, walker):
    """The first moment of each."""
    discs, radius = _discs_of(trial, walker, states[:, 0])
    local = (discs - _complex(states[:, 1:3])) * np.exp(-1j * states[:, 3])
    gaps = np.array([_offsets(trial.robot, disc)[0] for disc in local]) - radius
    touching = gaps.min(axis=0) <= 0
    onsets = np.flatnonzero(touching[1:] & ~touching[:-1]) + 1
    return [
        _contact(trial.robot, states[i], discs[gaps[:, i].argmin(), i], "person") for i in onsets
    ]


def _judge_fixed(run, contact, polygon):
    trial, world = run.trial, World(polygons=[polygon])

    def on_it(hits, tolerance):
        hits = hits[abs(hits - contact.place) < SAME_PLACE]
        return (world.clearance(np.column_stack([hits.real, hits.imag])) < tolerance).any()

    shown = _first_hit(run, -math.inf, contact.time, on_it)
    if contact.thing == "wall" and trial.has_map:
        jumps = [f for f in trial.faults if f.kind == "jump" and f.start < contact.time]
        shown = min(shown, max((jump.start + jump.duration for jump in jumps), default=0.0))
    if shown >= contact.time:
        return contact._replace(why="never shown")
    late = _touch_of_fixed(trial.robot, _stopped(run, shown), polygon, contact.thing)
    return _verdict(contact, shown, in_time=late is None)


def _judge_person(run, contact, walker):
    trial = run.trial
    if contact.speed < TOWARDS_PERSON:
        return contact._replace(why="walked into the robot")
    changes = [change for change in walker.changes if change[0] <= contact.time]
    if trial.tracker:
        steady = max((time for time, *velocity in changes if any(velocity)), default=0.0)
        steady += TO_SHOW_VELOCITY if trial.tracker == "positions" else 0.0
        reports = (one for one in run.shown if one.source == "people")
        shown = next((one.time for one in reports if one.message.stamp >= steady), math.inf)
    elif any(walker.velocity(contact.time)):
        return contact._replace(why="walking, and not tracked")
    else:
        shown = _first_hit(
            run,
            changes[-1][0] if changes else -math.inf,
            contact.time,
            lambda hits, tolerance: (abs(hits - contact.place) < LEG_RADIUS + tolerance).any(),
        )
    if shown >= contact.time:
        return contact._replace(why="never shown on this course")
    states = _stopped(run, shown)
    touches = [one for one in _touches_of_person(trial, states, walker) if one.time >= shown]
    spared = all(touch.speed < TOWARDS_PERSON for touch in touches)
    return _verdict(contact, shown, in_time=spared and states[-1, 0] <= contact.time)


def _verdict(contact, shown, in_time):
    why = f"shown at {shown:.2f} s, " + ("in time to stop" if in_time else "too late to stop")
    return contact._replace(blamed=bool(in_time), why=why)


def _first_hit(run, since, until, on_it):
    """When the first scan was delivered that began after `since` and hit the thing; or inf."""
    for time, source, scan in run.shown:
        if time < until and (laser := run.trial.lasers.get(source)):
            start = scan.stamp - (laser.sweep if laser.stamp == "end" else 0.0)
            beams = np.flatnonzero(scan.hits)
            turns = len(scan.ranges) - 1 - beams if laser.backwards else beams
            x, y, yaw = run.track.poses_at(start + scan.time_increment * turns).T
            ends = scan.ranges[beams] * np.exp(1j * (scan.angles[beams] + laser.mount[2]))
            hits = x + 1j * y + (ends + complex(*laser.mount[:2])) * np.exp(1j * yaw)
            if start >= since and on_it(hits, 0.005 + 3 * laser.noise):
                return time
    return math.inf


def _stopped(run, shown):
    """The states until it rests, had it been told to stop in the cycle after `shown`."""
    trial, track = run.trial, Track(run.trial.new_base())
    order = shown + trial.period - TICK / 2
    obeyed = order + trial.latency * trial.errors.latency + TICK
    while track.time < order + LONGEST_STOP and (track.time < obeyed or any(track.base.twist)):
        if track.time >= order:
            track.base.command(track.time, AT_REST)
        elif track.time in run.obeyed:
            track.base.command(track.time, run.obeyed[track.time])
        track.tick()
    return track.states
