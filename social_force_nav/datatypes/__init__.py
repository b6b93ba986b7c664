"""The values that the other parts exchange, checked once when they are made."""
