version: 1
description: Two passages of a station cross, with a stream of people from each of the four ends.

world:
  walls:
    - [[-14, -2.5], [-4, -2.5], [-2.5, -4], [-2.5, -14], [2.5, -14], [2.5, -4], [4, -2.5],
       [14, -2.5], [14, 2.5], [4, 2.5], [2.5, 4], [2.5, 14], [-2.5, 14], [-2.5, 4], [-4, 2.5],
       [-14, 2.5], [-14, -2.5]]
  obstacles:
    # Benches
    - [-10, 2, -7.5, 2.5]
    - [7.5, -2.5, 10, -2]
  unmapped:
    # Suitcases and a bin
    - [-7.2, 1.9, -6.8, 2.2]
    - [-5.6, -2.3, -5, -1.9]
    - [6.8, -2.4, 7.2, -2]

places:
  west: {at: [-14, -2.5, -13, 2.5], exit: true}
  east: {at: [13, -2.5, 14, 2.5], exit: true}
  south: {at: [-2.5, -14, 2.5, -13], exit: true}
  north: {at: [-2.5, 13, 2.5, 14], exit: true}
  timetable: {at: [2.9, 2.9], attracts: 0.15}

people:
  # Those who are already under way
  - {count: 6, start: [-2.5, -12, 2.5, 2], goal: north}
  - {count: 6, start: [-2.5, -2, 2.5, 12], goal: south}
  - {count: 4, start: [-2, -2.5, 12, 2.5], goal: west}
  - {count: 2, start: [-8, -2.5, 2, 2.5], goal: east}
  # Those who follow, each to one of the other ends
  - {start: [0, -13, 2.5, -12], rate: 0.45, wander: [north, east], group: [1, 3]}
  - {start: [-2.5, 12, 0, 13], rate: 0.45, wander: [south, west], group: [1, 2]}
  - {start: [12, 0, 13, 2.5], rate: 0.25, wander: [west, north, south]}
  - {start: [-13, -2.5, -12, 0], rate: 0.2, wander: [east, north, south]}

robot:
  start: [-10, -1, 0]
  goal: [10, -0.5]

measure:
  areas:
    middle: [-2.5, -2.5, 2.5, 2.5]
