"""The crowd's kernels."""
