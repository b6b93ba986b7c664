"""What a planar laser measures, and what its scans show."""
