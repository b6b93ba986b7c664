"""Walls, occupancy maps, clearance and routes."""
