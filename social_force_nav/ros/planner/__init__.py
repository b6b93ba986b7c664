"""The `social_planner` node."""
