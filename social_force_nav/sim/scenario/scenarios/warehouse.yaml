version: 1
description: A 40 x 26 m warehouse at work. The robot takes goods from receiving to dispatch.

world:
  walls:
    - [[0, 0], [40, 0], [40, 26], [0, 26], [0, 0]]
    # The office and the break room, each with a door to the floor.
    - [[0, 20], [4.4, 20]]
    - [[6, 20], [7, 20], [7, 26]]
    - [[33, 0], [33, 2.2]]
    - [[33, 4], [33, 6.5], [40, 6.5]]
  obstacles:
    # Two banks of pallet racks, with aisles of 2.8 m and a cross aisle between them.
    - [10, 8, 19, 9.2]
    - [10, 12, 19, 13.2]
    - [10, 16, 19, 17.2]
    - [10, 20, 19, 21.2]
    - [10, 24.8, 19, 26]
    - [22.5, 8, 31.5, 9.2]
    - [22.5, 12, 31.5, 13.2]
    - [22.5, 16, 31.5, 17.2]
    - [22.5, 20, 31.5, 21.2]
    - [22.5, 24.8, 31.5, 26]
    # Pallets at receiving
    - [0.3, 7, 1.5, 7.8]
    - [0.3, 8.2, 1.5, 9]
    - [0.3, 9.4, 1.5, 10.2]
    - [4, 11.5, 5.2, 12.3]
    - [[4.1, 13], [5.26, 13.3], [5.06, 14.08], [3.9, 13.78]]
    - [0.3, 15.5, 1.5, 16.3]
    # Packing benches, and the conveyor behind them
    - [10, 0, 30, 0.7]
    - [11, 2.6, 13.4, 3.5]
    - [16, 2.6, 18.4, 3.5]
    - [21, 2.6, 23.4, 3.5]
    - [26, 2.6, 28.4, 3.5]
    # Pallets at dispatch
    - [38.5, 10, 39.7, 10.8]
    - [38.5, 11.2, 39.7, 12]
    - [38.5, 16, 39.7, 16.8]
    - [38.5, 17.2, 39.7, 18]
    - [36.9, 17.2, 38.1, 18]
    # Columns
    - [6.8, 6.3, 7.2, 6.7]
    - [6.8, 16.4, 7.2, 16.8]
    - [34.8, 13.8, 35.2, 14.2]
    # Furniture
    - [0.8, 24.4, 3.2, 25.2]
    - [4, 24.4, 6.2, 25.2]
    - [36, 0.9, 38.4, 1.8]
    - [39.3, 4.6, 40, 5.6]
  unmapped:
    # Pallets and cartons that were put down today
    - [8, 4.2, 9.2, 5]
    - [13, 7.1, 14.2, 7.9]
    - [16, 13.25, 16.6, 13.65]
    - [26, 19.5, 26.6, 19.95]
    - [34, 19, 34.8, 20.2]

places:
  receiving: [2, 7, 6, 18]
  racks: [10, 9.2, 31.5, 24.8]
  packing: [10, 3.5, 30, 5]
  dispatch: [35.5, 8, 38.3, 17]
  office: [1, 21, 6, 24]
  lounge: [34, 2, 37, 3.6]
  coffee: {at: [38.7, 5.1, 0], queue: [35, 5.6], wait: [6, 12]}

people:
  # Pickers
  - {count: 12, start: racks, route: [racks, racks, packing], loop: true, wait: [2, 6]}
  # Loaders
  - {count: 3, start: receiving, route: [racks, receiving], loop: true, wait: [2, 5]}
  - {count: 3, start: dispatch, route: [packing, dispatch], loop: true, wait: [2, 5]}
  # A forklift
  - {start: [7.5, 10.5, 0], route: [[34.5, 10.6], [7.5, 10.6]], loop: true, wait: [8, 15],
     footprint: forklift}
  # Packers at their benches
  - {start: [12.2, 2, 1.57]}
  - {start: [17.2, 2, 1.57]}
  - {start: [22.2, 2, 1.57]}
  - {start: [27.2, 2, 1.57]}
  # A supervisor with two visitors, who are not used to robots
  - {group: 3, start: [20.7, 22.8], wander: [receiving, packing, office], wait: [5, 10], speed: 1,
     attitude: watches, attention: [3, 5]}
  # Two colleagues on their rounds, and three on a break
  - {group: 2, start: [31, 5.5], wander: [racks, receiving, office], wait: [4, 10]}
  - {count: 3, start: lounge, route: [coffee, {at: lounge, wait: [15, 30]}, packing], loop: true}

robot:
  start: [3, 3, 0]
  goal: [37, 22.5, 0]
