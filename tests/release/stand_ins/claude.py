"""In the place of `claude`: a fork banks, and any other thread leaves a transcript."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

if "--session-id" not in sys.argv:
    sys.exit(print("2.1.358 (Claude Code)"))
thread = sys.argv[sys.argv.index("--session-id") + 1]
time.sleep(0.1)  # A file's time is coarser than the clock, and this one must be later than the launch.
if "--fork-session" in sys.argv:
    bank = [sys.executable, "-P", "-m", "cockpit", "bank", "--note", "Banked from a fork."]
    sys.exit(subprocess.call(bank, env=os.environ | {"CLAUDE_CODE_SESSION_ID": thread}))
(folder,) = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects").iterdir()
(folder / f"{thread}.jsonl").write_text(json.dumps({"type": "summary", "sessionId": thread}) + "\n")
