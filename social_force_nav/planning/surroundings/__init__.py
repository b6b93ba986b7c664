"""What is known of the obstacles, the floor and the people round the robot."""
