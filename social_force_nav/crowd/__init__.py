"""Who walks where."""
