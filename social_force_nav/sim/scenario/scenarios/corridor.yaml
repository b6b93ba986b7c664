version: 1
description: An office corridor, 30 x 3 m, with people walking both ways.

world:
  walls:
    # With recesses for doors, a printer and the lift
    - [[0, 0], [6, 0], [6, -0.4], [7.2, -0.4], [7.2, 0], [13, 0], [13, -1.8], [17.5, -1.8],
       [17.5, 0], [23, 0], [23, -0.4], [24.2, -0.4], [24.2, 0], [30, 0], [30, 3],
       [26, 3], [26, 3.4], [24.8, 3.4], [24.8, 3], [21, 3], [21, 4], [19, 4], [19, 3],
       [10.2, 3], [10.2, 3.4], [9, 3.4], [9, 3], [0, 3], [0, 0]]
  obstacles:
    - [19.5, 3.3, 20.5, 4]
  unmapped:
    # A bin, a stack of boxes and a cleaner's bucket
    - [8.2, 2.6, 8.55, 2.95]
    - [10, 0.05, 10.8, 0.55]
    - [21.6, 0.3, 21.9, 0.6]

places:
  west: {at: [0, 0, 1, 3], exit: true}
  east: {at: [29, 0, 30, 3], exit: true}

people:
  - {count: 4, start: [9, 0, 28, 3], goal: west}
  - {count: 3, start: [5, 0, 20, 3], goal: east}
  - {start: [28, 1.5, 29, 3], rate: 0.25, goal: west, group: [1, 2]}
  - {start: [1, 0, 2, 1.5], rate: 0.15, goal: east}
  - {start: [20, 2.2, 3.14], goal: west, footprint: cart}
  # Two who wait for the lift
  - {start: [15.2, -1], group: 2}

robot:
  start: [3, 1, 0]
  goal: [26.5, 1]

measure:
  lines:
    middle: [[11.5, 0], [11.5, 3]]
