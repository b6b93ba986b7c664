"""Working beside Nav2."""
