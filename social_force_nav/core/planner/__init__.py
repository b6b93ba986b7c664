"""The planner's kernels."""
