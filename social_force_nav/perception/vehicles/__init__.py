"""Carts, beds, forklifts and robots in those scans."""
