"""When to drive, wait, give way or give up."""
