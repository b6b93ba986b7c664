from glob import glob

from setuptools import find_packages, setup

NAME = "social_force_nav"
SHARE = f"share/{NAME}"

setup(
    name=NAME,
    version="0.2.0",
    description="A social-force crowd simulator and a people-aware planner for ROS 2",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"], "": ["scenarios/*.yaml", "*.npz", "*.html", "*.css", "*.js"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (SHARE, ["package.xml"]),
        (f"{SHARE}/launch", glob("launch/*.launch.py")),
        (f"{SHARE}/config", glob("config/*")),
    ],
    install_requires=[
        "matplotlib>=3.6",
        "numba>=0.60",
        "numpy>=1.24",
        "pillow>=9.1",
        "pydantic>=2.10",
        "pyyaml>=6",
        "rich>=13",
        "rosbags>=0.10",
        "scipy>=1.11",
        "transforms3d>=0.4.2",
    ],
    extras_require={
        "orca": ["pyrvo>=0.4"],
        # ROS 2's pytest plug-ins fail from pytest 8.4.
        "test": ["hypothesis", "pedpy", "pyrvo>=0.4", "pytest>=7.4,<8.4", "setuptools"],
        "lint": ["mypy", "ruff", "types-PyYAML"],
        "colcon": ["colcon-common-extensions", "setuptools<80"],
    },
    entry_points={
        "console_scripts": [
            f"social-force-nav = {NAME}.cli:main",
            f"pedestrian_simulator = {NAME}.ros.main:pedestrian_simulator",
            f"social_planner = {NAME}.ros.main:social_planner",
            f"leg_tracker = {NAME}.ros.main:leg_tracker",
        ]
    },
)
