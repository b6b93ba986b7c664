"""Who walks where, and why: the decisions that a scenario lays on top of a crowd."""
