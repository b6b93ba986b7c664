"""The `pedestrian_simulator` node."""
