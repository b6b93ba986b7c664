"""People in the scans of a laser at leg height."""
