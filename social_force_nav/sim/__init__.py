"""Scenario files, the simulated robot, the closed loop, metrics and reports."""
