"""Read what users write, and say what is wrong and where."""
