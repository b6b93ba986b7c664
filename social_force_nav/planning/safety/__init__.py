"""The check that every command must pass."""
