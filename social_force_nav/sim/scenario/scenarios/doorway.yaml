version: 1
description: Two rooms joined by a door 1.2 m wide, which the robot shares with people.

world:
  walls:
    - [[0, 0], [18, 0], [18, 9], [0, 9], [0, 0]]
  obstacles:
    - [8.9, 0, 9.1, 3.9]
    - [8.9, 5.1, 9.1, 9]
    # Cupboards and tables
    - [0, 5.5, 0.6, 9]
    - [3, 7.2, 6, 8.2]
    - [12, 0, 16, 0.6]
    - [11.5, 7.2, 13.5, 8.2]
  unmapped:
    # A box, a stool and a bin
    - [6.6, 2.2, 7.2, 2.7]
    - [14, 7.4, 14.35, 7.75]
    - [9.2, 6, 9.5, 6.3]

places:
  west: [1, 1, 6, 7]
  east: [12, 1, 17, 7]

people:
  - {count: 3, start: west, route: [east, west], loop: true, wait: [4, 14], delay: [0, 8]}
  - {count: 4, start: east, route: [west, east], loop: true, wait: [4, 14], delay: [0, 8]}

robot:
  start: [2, 2, 0]
  goal: [16, 7.8]

measure:
  lines:
    door: [[9, 3.9], [9, 5.1]]
