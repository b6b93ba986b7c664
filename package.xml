<?xml version="1.0"?>
<package format="3">
  <name>social_force_nav</name>
  <version>0.1.0</version>
  <description>A social-force crowd simulator and a people-aware planner for ROS 2</description>
  <maintainer email="maintainers@example.com">The social_force_nav maintainers</maintainer>
  <license>Apache-2.0</license>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
