"""Run the command as ``python -m affectlib``."""

import sys

from affectlib.cli import main

sys.exit(main())
