"""In the place of a terminal: runs the command to its end."""

import subprocess
import sys

sys.exit(subprocess.call(sys.argv[1:]))
