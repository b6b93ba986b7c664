"""Classic planners to compare with."""
