"""`python -m dtlearn`."""

import sys

from dtlearn.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
