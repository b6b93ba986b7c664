"""Messages, bags and trajectory files."""
