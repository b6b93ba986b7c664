"""The robot's planner, its input watchdogs and its last safety check."""
