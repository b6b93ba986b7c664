"""The trackers' kernels."""
