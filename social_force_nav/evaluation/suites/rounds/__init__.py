"""Trips as a real site has them, among people who see the robot."""
