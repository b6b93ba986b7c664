version: 1
description: Ten robots carry goods round a 64 x 40 m warehouse, among 100 people.
duration: 300

world:
  walls:
    - [[0, 0], [64, 0], [64, 40], [0, 40], [0, 0]]
    # The cold store. Its two doors are too narrow for robots to pass each other.
    - [[52, 40], [52, 35.3]]
    - [[52, 34], [52, 28], [57, 28]]
    - [[58.3, 28], [64, 28]]
    # The break room
    - [[0, 32], [4, 32]]
    - [[6, 32], [9, 32], [9, 40]]
  obstacles:
    # Two banks of pallet racks, with aisles of 3.2 m
    - [14, 12, 29, 13.2]
    - [14, 16.4, 29, 17.6]
    - [14, 20.8, 29, 22]
    - [14, 25.2, 29, 26.4]
    - [14, 29.6, 29, 30.8]
    - [14, 34, 29, 35.2]
    - [14, 38.8, 29, 40]
    - [33, 12, 48, 13.2]
    - [33, 16.4, 48, 17.6]
    - [33, 20.8, 48, 22]
    - [33, 25.2, 48, 26.4]
    - [33, 29.6, 48, 30.8]
    # Shelves for small parts, with aisles of 1.4 m
    - [36, 34, 45, 34.8]
    - [36, 36.2, 45, 37]
    - [36, 38.4, 45, 40]
    # Packing benches, and the conveyor behind them
    - [14, 0, 48, 0.7]
    - [16, 3, 19, 3.9]
    - [23, 3, 26, 3.9]
    - [30, 3, 33, 3.9]
    - [37, 3, 40, 3.9]
    - [44, 3, 47, 3.9]
    # Columns
    - [9.8, 9.8, 10.2, 10.2]
    - [9.8, 23.8, 10.2, 24.2]
    - [53.8, 9.8, 54.2, 10.2]
    - [53.8, 23.8, 54.2, 24.2]
    # Shelves in the cold store
    - [52, 39, 64, 40]
    - [63, 28, 64, 39]
  unmapped:
    # Pallets that were put down today
    - [6, 12, 7.2, 12.8]
    - [20, 11.1, 21.2, 11.9]
    - [40, 22.05, 40.8, 22.6]
    - [56, 18, 56.8, 19.2]
  keepout:
    # The edges of the two loading docks, which no laser can see
    - [0, 4, 3, 28]
    - [61, 4, 64, 24]
    # Where the packers work, and the break room
    - [14, 0, 48, 4.6]
    - [0, 32, 9, 40]

places:
  receiving: [3.8, 6, 9, 26]
  west_racks: [14, 13.2, 29, 38.8]
  east_racks: [33, 13.2, 48, 29.6]
  small_parts: [37, 34.8, 44, 38.4]
  cold_store: [54, 30, 62, 38]
  packing: [15, 5.2, 47, 7.5]
  dispatch: [55, 6, 60.2, 22]
  benches: [15, 1.2, 47, 2.5]
  break_room: [1, 33.5, 8, 39]

people:
  # Pickers
  - {count: 24, start: west_racks, route: [west_racks, west_racks, packing], loop: true, wait: [3, 10]}
  - {count: 20, start: east_racks, route: [east_racks, east_racks, packing], loop: true, wait: [3, 10]}
  - {count: 2, start: small_parts, route: [small_parts, packing], loop: true, wait: [3, 10]}
  - {count: 4, start: cold_store, route: [cold_store, dispatch], loop: true, wait: [10, 25]}
  # Loaders
  - {count: 10, start: receiving, route: [west_racks, receiving], loop: true, wait: [4, 12]}
  - {count: 10, start: dispatch, route: [packing, dispatch], loop: true, wait: [4, 12]}
  # Packers
  - {count: 14, start: benches, wander: benches, wait: [20, 60]}
  # Pairs of colleagues on their rounds, and people on a break
  - {count: 6, group: 2, start: packing, wander: [receiving, east_racks, dispatch], wait: [4, 10]}
  - {count: 10, start: break_room, route: [{at: break_room, wait: [60, 180]}, receiving], loop: true}

robots:
  - &robot
    name: inbound_1
    start: receiving
    route: [west_racks, receiving]
    loop: true
    wait: [4, 8]
    perception: laser
    laser: {rate: 10, beams: 540}
  - {<<: *robot, name: inbound_2}
  - {<<: *robot, name: inbound_3, route: [east_racks, receiving]}
  - {<<: *robot, name: picks_1, start: packing, route: [west_racks, packing]}
  - {<<: *robot, name: picks_2, start: packing, route: [east_racks, packing]}
  - {<<: *robot, name: parts_1, start: packing, route: [small_parts, packing]}
  - {<<: *robot, name: parts_2, start: dispatch, route: [small_parts, dispatch]}
  - {<<: *robot, name: chilled_1, start: dispatch, route: [cold_store, dispatch]}
  - {<<: *robot, name: chilled_2, start: cold_store, route: [dispatch, cold_store]}
  - {<<: *robot, name: outbound, start: dispatch, route: [packing, dispatch]}
