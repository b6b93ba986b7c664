"""Every contact of a run, and whether it is the robot's fault.

It is, if its own motion made the contact, and a stop, ordered one cycle after it had been shown the
thing, would have spared it on this very base. A thing has been shown when:

- it is on the map, and localisation is right;
- it is fixed, and a delivered beam ended on it near the place of the contact;
- it is glass, and three scans have had such a beam;
- it is a person, and the tracker has reported them since they last set off or turned. A stop is no
  excuse. Positions alone take a while to show a velocity;
- it is a person who stands, and a delivered beam ended on their leg since they stopped. A scan
  shows no velocity, so with lasers alone only those who stand count. Their feet and body reach
  beyond their shins, and that room may be entered only at a crawl, unless no scan could tell their
  shins from something that they all but touch.

To run into an ordinary fixed thing that it has not been shown is its fault too, unless:

- it has no laser;
- a working laser looked at the place in time, and its beams missed the thing;
- an input failed so shortly before, or so silently, that no planner could have stopped;
- no sensor could tell, and it crawled: the laser had never answered, or the thing was in its blind
  range or under its mask from the start.

Whatever it has run into, even a thing that no laser can see, it must soon stop pushing, unless
its wheels slip, localisation is noisy, and no laser has anything in view that would show it.
"""

import math
from itertools import islice

import evidence
import numpy as np
from closed_loop import PERSON_RADIUS, TICK, Track
from contact_geometry import SPACING, Contact, approach, as_complex, gaps_to, outline_of, touches
from evidence import SAME_PLACE

from social_force_nav.core.poses import ORIGIN
from social_force_nav.core.unicycle import AT_REST
from social_force_nav.sim.episode import Assignment
from social_force_nav.sim.hardware.base import Base
from social_force_nav.sim.hardware.legs import HALF_STANCE, LEG_RADIUS

CRAWL = 0.165  # m/s; 0.15, and a tenth more for a base that does not follow exactly
TOWARDS_PERSON = 0.05  # m/s; slower than this, it is they who walked into the robot
FOOT_REACH = 0.2  # m from the middle of a shin
AS_ONE = 0.1  # m; with a noise of 2 cm, a scan cannot part two things that are nearer
TO_SHOW_VELOCITY = 0.5  # s of positions
TO_SHOW_GLASS = 3  # scans; fewer could be stray returns
SAME_PANE = 1.0  # m; while a pane still answers, its returns so far away show where it goes on
STILL_ANSWERS = 0.5  # s since its last return
TO_NOTICE = 0.5  # s that a planner may take to notice that an input has failed
LONGEST_PUSH = 1.0  # s, beyond the time that a stop takes
LONGEST_SLIP = 0.5  # m; less could be a jump in localisation
PUSH = 0.02  # m/s; a slower command is as good as none
SAME_PUSH = 0.25  # s; a shorter pause does not end a push
LONGEST_STOP = 15.0  # s


def contacts_of(run):
    """In order of time, up to the first with a fixed thing; and then any pushing."""
    trial, impacts, found = run.trial, run.track.impacts, []
    for walker in trial.walkers:
        for contact in _touches_of_person(trial, run.track.states, walker):
            if not impacts or contact.time <= impacts[0].time:
                found.append(_judge_person(run, contact, walker))
    if impacts:
        found += [_judge_fixed(run, *_contact_at(trial, impacts[0])), *_long_pushes(run)]
    return sorted(found, key=lambda contact: contact.time)


def violations_of(run):
    return [str(contact) for contact in contacts_of(run) if contact.blamed]


def _contact_at(trial, impact):
    """With the outline of the thing."""
    things = {
        "wall": trial.walls,
        "obstacle": trial.obstacles,
        "glass": trial.glass,
        "hidden thing": trial.hidden,
    }
    outlines = [(kind, outline_of(shape)) for kind, shapes in things.items() for shape in shapes]
    gaps = [gaps_to(trial.robot, impact.pose, outline) for _, outline in outlines]
    nearest = np.argmin([each.min() for each in gaps])
    kind, outline = outlines[nearest]
    place = outline[gaps[nearest].argmin()]
    _, (velocity,) = approach(trial.robot, [(impact.time, *impact.pose, *impact.twist)], place)
    return Contact(impact.time, place, kind, velocity.real), outline


def _judge_fixed(run, contact, outline):
    def spared(time):
        return time < contact.time and not touches(run.trial.robot, _stopped(run, time), outline)

    def sightings(reach):
        def on_it(hits, tolerance):
            hits = hits[abs(hits - contact.place) < reach]
            return len(hits) and abs(hits[:, None] - outline).min() < tolerance + SPACING / 2

        return evidence.sightings(run, on_it, contact.time)

    if contact.thing == "hidden thing":
        return contact._replace(why="no laser can see it")
    if contact.thing == "glass":
        answers = max(sightings(SAME_PANE), default=-math.inf) > contact.time - STILL_ANSWERS
        seen = islice(sightings(SAME_PANE if answers else SAME_PLACE), TO_SHOW_GLASS - 1, None)
    else:
        seen = sightings(SAME_PLACE)
    shown = min(next(seen, math.inf), _mapped_since(run.trial, contact))
    verdict = _verdict(contact, shown, spared(shown))
    if verdict.blamed or contact.thing == "glass":
        return verdict
    return _judge_unseen(run, verdict, spared)


def _mapped_since(trial, contact):
    is_mapped = contact.thing == "wall" or (contact.thing == "glass" and trial.maps_glass)
    if not (trial.has_map and is_mapped) or trial.localisation:
        return math.inf
    jumps = [fault for fault in trial.faults if fault.kind == "jump" and fault.start < contact.time]
    return max((jump.start + jump.duration for jump in jumps), default=0.0)


def _judge_unseen(run, contact, spared):
    """Of a thing not shown in time. `spared` judges a stop ordered after a given time."""
    place = contact.place
    if not run.trial.lasers:
        return contact
    if spared(evidence.first_look(run, place, contact.time)):
        return contact._replace(why="looked at in time, but missed by the beams")
    if not all(spared(time) for time in _failures_noticed(run, contact)):
        return contact._replace(why="an input failed with too little warning")
    facing = [one for time in (0, contact.time) for one in evidence.lasers_facing(run, place, time)]
    never_answered = any(not spared(evidence.first_answer(run, laser)) for laser in facing)
    if never_answered or evidence.was_blind_from_the_start(run, place):
        is_fast = bool(contact.speed > CRAWL)
        why = "no sensor could tell, " + ("but it did not crawl" if is_fast else "and it crawled")
        return contact._replace(blamed=is_fast, why=why)
    return contact._replace(blamed=True, why="it entered floor that no laser had seen")


def _failures_noticed(run, contact):
    """For each input that failed under way and before the contact, when that could be known."""
    trial = run.trial
    failures = [(one.start, trial.lasers.get(one.source), None, one.kind) for one in trial.faults]
    for laser in trial.lasers.values():
        failures += [(cover.start, laser, cover, "covered") for cover in laser.covers]
    for start, laser, sector, kind in failures:
        if 0 < start < contact.time:
            is_silent = (
                laser is not None
                and kind in ("covered", "frozen")
                and evidence.first_answer(run, laser) < start
                and evidence.was_silent_before(run, laser, start, sector)
            )
            if is_silent:
                yield math.inf
            elif kind in ("covered", "frozen"):  # the others leave the planner with true data
                yield start + TO_NOTICE


def _long_pushes(run):
    """The first that lasts too long, if any. It takes odometry or scans to feel it."""
    trial = run.trial
    impacts = [
        one for one in run.track.impacts if np.abs(one.twist) @ (1, trial.robot.radius) > PUSH
    ]
    if not impacts:
        return []
    pauses = np.flatnonzero(np.diff([impact.time for impact in impacts]) > SAME_PUSH) + 1
    for push in np.split(np.arange(len(impacts)), pauses):
        first, end = impacts[push[0]], impacts[push[-1]].time
        if any(trial.fault("odometry", impacts[tick].time) for tick in push):
            continue
        felt = first.time + LONGEST_PUSH
        if trial.errors.slips and trial.localisation and not evidence.shows_a_slip(run, first):
            continue
        if trial.errors.slips:
            twists = np.abs([impacts[tick].twist for tick in push])
            slipped = TICK * np.cumsum(twists @ (1, trial.robot.radius))
            felt = max(felt, first.time + TICK * np.searchsorted(slipped, LONGEST_SLIP))
        if felt < end and _stopped(run, felt)[-1, 0] < end:
            why = f"for {end - first.time:.1f} s, pushing on"
            return [_contact_at(trial, first)[0]._replace(time=felt, blamed=True, why=why)]
    return []


def _touches_of_person(trial, states, walker):
    """The first moment of each: with their body or, if only lasers show them, shins and feet."""
    places = as_complex(walker.positions(states[:, 0]))
    if abs(places - as_complex(states[:, 1:3])).min() > trial.robot.radius + 2 * PERSON_RADIUS:
        return []
    stance = 1j * HALF_STANCE * np.exp(1j * walker.heading)
    is_tracked = trial.tracker in ("exact", "positions")
    centres = np.array([places] if is_tracked else [places + stance, places - stance])
    gaps, velocities = np.swapaxes([approach(trial.robot, states, one) for one in centres], 0, 1)
    nearest = gaps.real.argmin(axis=0), np.arange(len(states))
    centres, gaps, velocities = centres[nearest], gaps.real[nearest], velocities[nearest]
    touching = {"person": gaps <= (PERSON_RADIUS if is_tracked else LEG_RADIUS)}
    if not is_tracked:
        stands = [not any(walker.velocity(time)) for time in states[:, 0].tolist()]
        # A scripted walker may end up inside the robot, where no real one could.
        hurries = (abs(velocities) > CRAWL) & (velocities.real > 0)
        touching["feet"] = (gaps <= FOOT_REACH) & (gaps > 0) & hurries & stands
    speeds = {"person": velocities.real, "feet": abs(velocities)}
    return [
        Contact(states[tick, 0], centres[tick], thing, speeds[thing][tick])
        for thing, ticks in touching.items()
        for tick in np.flatnonzero(ticks[1:] & ~ticks[:-1]) + 1
    ]


def _judge_person(run, contact, walker):
    def spared(time):
        if time >= contact.time:
            return False
        states = _stopped(run, time)
        later = (one for one in _touches_of_person(run.trial, states, walker) if one.time >= time)
        speeds = [one.speed for one in later if one.thing == contact.thing]
        return max(speeds, default=0.0) < TOWARDS_PERSON and states[-1, 0] <= contact.time

    def on_shin(hits, tolerance):
        return (abs(hits - contact.place) < LEG_RADIUS + tolerance).any()

    if contact.speed < TOWARDS_PERSON:
        return contact._replace(why="walked into the robot")
    if contact.thing == "feet" and _is_merged(run.trial, contact, walker):
        return contact._replace(why="their shin and something else show as one")
    changes = [change for change in walker.changes if change[0] <= contact.time]
    if (tracker := run.trial.tracker) in ("exact", "positions"):
        steady = max((time for time, *velocity in changes if any(velocity)), default=0.0)
        steady += TO_SHOW_VELOCITY if tracker == "positions" else 0.0
        reports = (one for one in run.shown if one.source == "people")
        shown = next((one.time for one in reports if one.message.stamp >= steady), math.inf)
        return _verdict(contact, shown, spared(shown))
    if any(walker.velocity(contact.time)):
        return contact._replace(why="walking, and not tracked")
    since = changes[-1][0] if changes else -math.inf
    shown = next(evidence.sightings(run, on_shin, contact.time, since), math.inf)
    verdict = _verdict(contact, shown, spared(shown))
    # Someone who has just come may stand on floor that was seen free.
    if verdict.blamed or changes or contact.thing == "feet":
        return verdict
    return _judge_unseen(run, verdict, spared)


def _is_merged(trial, contact, walker):
    """With an unmapped thing or another person; or in a wall, as only scripted ones can be."""
    unmapped = [*trial.obstacles, *trial.glass, *(() if trial.has_map else trial.walls)]
    others = [one.position(contact.time) for one in trial.walkers if one is not walker]
    middle = complex(*walker.position(contact.time))

    def is_within(shapes, gap):
        return any(abs(outline_of(shape) - middle).min() < HALF_STANCE + gap for shape in shapes)

    return (
        is_within(unmapped, LEG_RADIUS + AS_ONE)
        or is_within(trial.walls, LEG_RADIUS)
        or any(
            abs(complex(*other) - middle) < 2 * (HALF_STANCE + LEG_RADIUS) + AS_ONE
            for other in others
        )
    )


def _verdict(contact, shown, in_time):
    if shown >= contact.time:
        return contact._replace(why="never shown")
    why = f"shown at {shown:.2f} s, " + ("in time to stop" if in_time else "too late to stop")
    return contact._replace(blamed=bool(in_time), why=why)


def _stopped(run, shown):
    """The states until it rests, had it been told to stop in the cycle after `shown`.

    Nothing is in the way of this base.
    """
    trial, timeout = run.trial, Assignment.command_timeout
    limits, stops = trial.robot.limits, trial.protective_stops
    base = Base(ORIGIN, limits, trial.latency, timeout, trial.errors, stops)
    track, order = Track(base), shown + trial.period - TICK / 2
    obeyed = order + trial.latency * trial.errors.latency + TICK
    while (time := track.time) < order + LONGEST_STOP and (time < obeyed or any(base.twist)):
        if time >= order:
            base.command(time, AT_REST)
        elif time in run.obeyed:
            base.command(time, run.obeyed[time])
        base.advance(time, round(time + TICK, 9))
        track.add(round(time + TICK, 9))
    return track.states
