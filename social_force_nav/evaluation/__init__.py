"""Planner benchmarks, baselines and model validation."""
