"""The pedestrian models' kernels."""
