"""numba kernels: arrays in and out, no input checks."""
