"""Leaving the scene: at the end of a route, or in an evacuation."""

from collections import Counter

import numpy as np

from social_force_nav.crowd.behaviour.itineraries import NONE, Itineraries
from social_force_nav.crowd.behaviour.routes import Routes
from social_force_nav.crowd.behaviour.walkers import NO_FOCUS, Moment, Rows, Walkers


class Exits:
    def __init__(self, itineraries: Itineraries, walkers: Walkers, routes: Routes) -> None:
        self.departures: Counter[str] = Counter()
        self.last_departure = 0.0  # s
        self.alarmed = False
        self._itineraries, self._walkers, self._routes = itineraries, walkers, routes
        self._names = list(itineraries.script.places)
        self._free_at = np.zeros(len(self._names))
        self._chosen = np.empty(0, np.intp)  # each party's stop to flee to

    def leavers(self, time: float, elapsed: float) -> Rows:
        """Those at an exit whom its rate lets out now, first come first."""
        walkers = self._walkers
        exits = self._itineraries.stops["exit"][walkers.stop]
        ready = np.flatnonzero((exits != NONE) & (walkers.until <= time))
        leavers = [ready[:0]]
        for number in set(exits[ready].tolist()):
            rows = ready[exits[ready] == number]
            if rate := self._itineraries.places[number].rate:
                opens = max(self._free_at[number], time - elapsed)
                allowed = max(int(np.floor((time - opens) * rate)) + 1, 0)
                rows = rows[np.argsort(walkers.until[rows], kind="stable")[:allowed]]
                self._free_at[number] = opens + len(rows) / rate
            if len(rows):
                self.departures[self._names[number]] += len(rows)
                self.last_departure = time
                leavers.append(rows)
        return np.concatenate(leavers)

    def evacuate(self, now: Moment) -> None:
        """Sound the alarm when it is time, and send off those who have taken it in."""
        evacuation, walkers = self._itineraries.script.evacuation, self._walkers
        if evacuation is None or now.time < evacuation.time:
            return
        if not self.alarmed:
            self.alarmed = True
            walkers.alarm[:] = now.time + walkers.draw(np.arange(len(walkers)), evacuation.delay)
            self._choose_exits(now)
        if len(rows := np.flatnonzero(walkers.alarm <= now.time)):
            walkers.alarm[rows], walkers.focus[rows] = np.inf, NO_FOCUS
            walkers.pace[rows] *= evacuation.haste
            self._routes.send(rows, self._chosen[walkers.party[rows]], now.positions)

    def _choose_exits(self, now: Moment) -> None:
        """The nearest on foot to where each party is when the alarm sounds."""
        itineraries, walkers = self._itineraries, self._walkers
        positions, roles = now.positions[walkers.leads], walkers.role[walkers.leads]
        parties = walkers.party[walkers.leads]
        self._chosen = np.zeros(parties.max(initial=0) + 1, np.intp)
        first_choices = np.array([stops[0] for stops in itineraries.escapes], np.intp)[roles]
        for stops in {tuple(stops) for stops in itineraries.escapes}:
            alike = first_choices == stops[0]
            self._chosen[parties[alike]] = stops[0]
            if len(stops) > 1 and alike.any():
                distances = [
                    itineraries.site.walking_distances(itineraries.spots_of(stop), positions[alike])
                    for stop in stops
                ]
                self._chosen[parties[alike]] = np.take(stops, np.argmin(distances, axis=0))
