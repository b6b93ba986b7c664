"""Protocols that turn a seed into a trial."""
