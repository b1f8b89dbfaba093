"""This program prints the user's preferences for the first prompt of a thread that has no hooks.

Its arguments are the workspace's root and the thread's folder. It reads the thread's task on standard input.
"""

import os
import sys

from cockpit.features.calibration import places

if __name__ == "__main__" and os.path.exists(places.active_path()):
    from cockpit.features.calibration.injector import first_prompt_block

    task = sys.stdin.buffer.read().decode(errors="replace")
    block = first_prompt_block(sys.argv[1], os.path.realpath(sys.argv[2]), task)
    sys.stdout.buffer.write(block.encode(errors="replace"))
