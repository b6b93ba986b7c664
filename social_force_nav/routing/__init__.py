"""Routes over the floor, for the robot, the vehicles and the crowd."""
