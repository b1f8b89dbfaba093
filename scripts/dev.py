"""Set up .venv if need be, then run the demo, the tests or its Python: scripts/dev.py demo|test|run|setup"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "demo": (".", ["-m", "cockpit", "demo"]),
    "test": (".[dev]", ["-m", "pytest", "-n", "auto", "--maxprocesses", "4"]),
    "run": (".[dev]", []),
    "setup": (".[dev]", ["-c", ""]),
}


def install(requirement: str) -> None:
    if not PYTHON.exists():
        # Links, as `python -m venv` makes: some builds of Python do not run from a copy.
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    done, wanted = ROOT / ".venv" / f"installed{requirement}", (ROOT / "pyproject.toml").read_bytes()
    if not done.exists() or done.read_bytes() != wanted:
        print("Installing into .venv …", flush=True)
        pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.call([*pip, "--editable", requirement], cwd=ROOT):
            sys.exit("The installation failed.")
        done.write_bytes(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Cockpit needs Python 3.11 or later.")
    if not sys.argv[1:] or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    requirement, arguments = TASKS[sys.argv[1]]
    install(requirement)
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    sys.exit(subprocess.call([PYTHON, *arguments, *sys.argv[2:]], cwd=ROOT))
