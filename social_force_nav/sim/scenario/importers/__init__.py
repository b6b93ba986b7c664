"""Other programs' files, as the entries of a scenario file and notes on what differs."""
