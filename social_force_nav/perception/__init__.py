"""Scans to detections, detections to tracks, tracks to predictions."""
