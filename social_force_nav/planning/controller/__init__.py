"""The social force law, rolled out under sampled manoeuvres."""
