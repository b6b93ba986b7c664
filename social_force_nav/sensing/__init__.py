"""What the sensors show, worked out once for the planner and the tracker."""
