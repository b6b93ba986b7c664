"""Checks of the pedestrian models against their papers, measured crowds and RiMEA."""
