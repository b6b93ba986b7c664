"""A simulated robot's base and sensors, with the faults of real ones."""
