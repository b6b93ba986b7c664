import sys

from social_force_nav.cli import main

if __name__ == "__main__":
    sys.exit(main())
