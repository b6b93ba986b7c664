"""Randomised situations in which a robot should behave as a good colleague would."""
