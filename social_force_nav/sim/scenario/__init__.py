"""Scenario files, and the episodes that are built from them."""
