version: 1
description: Nobody makes way for the robot here, so a planner that drives straight fails.

world:
  walls:
    - [[0, 0], [16, 0], [16, 6], [0, 6], [0, 0]]

people:
  - {start: [6, 3, 3.14], attitude: ignores}
  - {start: [14, 2.8], goal: [1, 1], speed: 0.8, attitude: ignores}
  - {start: [10, 0.6], route: [[10, 5.4], [10, 0.6]], loop: true, speed: 0.8, attitude: ignores}

robot:
  start: [2, 3, 0]
  goal: [14, 3]
duration: 60
