"""What the scans of a run showed of a place, and whether they looked at it at all."""

import math

import numpy as np

from social_force_nav import People
from social_force_nav.core.geometry import drive

SAME_PLACE = 0.15  # m; a hit farther from a contact showed another part of the thing
SLIP = 0.1  # m or rad
CLEAR_ANGLE = 0.3  # rad of beams
EXACT = {"noise": 0, "dropout": 0, "strays": 0, "veiling": 0, "beam_jitter": 0, "trimmed": False}
RANDOM = np.random.default_rng(0)  # an exact laser draws only its spelling of "no return"
RANGE_ERROR = 0.005  # m beyond three standard deviations, by which a hit may miss its thing


def scans_of(run, until):
    """Each that was delivered by then, with that time, its laser and the start of its sweep."""
    for time, source, scan in run.shown:
        if time < until and (laser := run.trial.lasers.get(source)):
            yield time, laser, scan, scan.stamp - (laser.sweep if laser.stamp == "end" else 0.0)


def sightings(run, on_it, until, since=-math.inf):
    """When each scan was delivered that began after `since` and had a beam end on a thing."""
    for time, laser, scan, start in scans_of(run, until):
        if start >= since and on_it(_hits(run, laser, scan, start), RANGE_ERROR + 3 * laser.noise):
            yield time


def first_look(run, place, until):
    """When a laser that had shown that it works first had a clear view of the place; or inf."""
    answered = []
    for time, laser, scan, start in scans_of(run, until):
        if scan.hits.any() and laser not in answered:
            answered.append(laser)
        moment = start + laser.sweep / 2
        distance, bearing = _seen_from(run, laser, place, moment)
        if laser in answered and _spans(laser, bearing) and distance < laser.declared_range:
            off = abs(np.angle(np.exp(1j * (scan.angles - bearing))))
            beside = scan.hits & (off < 1.5 * scan.angle_increment)
            is_shaded = (scan.ranges[beside] < distance - SAME_PLACE).any()
            if not (is_shaded or _is_blind(laser, distance, bearing, moment)):
                return time
    return math.inf


def first_answer(run, laser):
    answers = (
        time for time, one, scan, _ in scans_of(run, math.inf) if one is laser and scan.hits.any()
    )
    return next(answers, math.inf)


def lasers_facing(run, place, time):
    lasers = run.trial.lasers.values()
    return [one for one in lasers if _spans(one, _seen_from(run, one, place, time)[1])]


def was_blind_from_the_start(run, place):
    """Whether the place began in a laser's blind range, or under its mask or a cover."""
    lasers = lasers_facing(run, place, 0.0)
    faults = (run.trial.fault(name, 0.0) for name, one in run.trial.lasers.items() if one in lasers)
    is_covered = any(fault and fault.kind == "covered" for fault in faults)
    return is_covered or any(
        _is_blind(one, *_seen_from(run, one, place, 0.0), 0.0) for one in lasers
    )


def was_silent_before(run, laser, start, sector=None):
    """Whether nothing answered there just before a fault, whose silence then changed nothing."""
    scans = [scan for _, one, scan, _ in scans_of(run, start) if one is laser]
    if not scans:
        return False
    answering = scans[-1].angles[scans[-1].hits]
    return not (sector.covers(answering).any() if sector else len(answering))


def shows_a_slip(run, impact):
    """Whether a laser's ranges would clearly differ, had the robot gone on a little."""
    pace = np.abs(impact.twist) @ (1, 1)
    poses = impact.pose, drive(impact.pose, *impact.twist, SLIP / max(pace, 1e-9))
    for name, laser in run.trial.lasers.items():
        if any(fault.source == name and fault.duration == math.inf for fault in run.trial.faults):
            continue
        exact = laser.model_copy(update=EXACT)
        one, other = (exact.scan(at, run.world, People([]), impact.time, RANDOM) for at in poses)
        both = one.hits & other.hits
        changes = abs(one.ranges[both] - other.ranges[both])
        differing = np.count_nonzero((changes > SLIP / 2) & (changes < 2 * SLIP * laser.range))
        if differing * (1 - laser.dropout) * one.angle_increment > CLEAR_ANGLE:
            return True
    return False


def _hits(run, laser, scan, start):
    """Where its beams truly ended."""
    angles, span = scan.angles[scan.hits], math.radians(laser.field_of_view)
    first = 0.0 if laser.trimmed and laser.field_of_view == 360 else -span / 2
    shares = (angles - first) / span
    times = start + laser.sweep * (1 - shares if laser.backwards else shares)
    x, y, yaw = run.track.poses_at(times).T
    ends = scan.ranges[scan.hits] * np.exp(1j * (angles + laser.mount[2]))
    return x + 1j * y + (ends + complex(*laser.mount[:2])) * np.exp(1j * yaw)


def _seen_from(run, laser, place, time):
    """Its distance and bearing."""
    x, y, yaw = run.track.poses_at([time])[0]
    offset = (place - complex(x, y)) * np.exp(-1j * yaw) - complex(*laser.mount[:2])
    return abs(offset), np.angle(offset * np.exp(-1j * laser.mount[2]))


def _spans(laser, bearing):
    return laser.trimmed or _measures(laser, bearing)


def _measures(laser, bearing):
    return abs(math.degrees(bearing)) <= laser.field_of_view / 2


def _is_blind(laser, distance, bearing, time):
    sectors = [*laser.masks, *(cover for cover in laser.covers if cover.is_on(time))]
    is_near = distance < max(laser.range_min, laser.blind_range)
    # A driver that lists only its returns never tells where its view ends, so the rest is a mask.
    is_masked = not _measures(laser, bearing)
    return is_near or is_masked or any(sector.covers(bearing) for sector in sectors)
