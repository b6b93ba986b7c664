"""The goal, and the route to it."""
