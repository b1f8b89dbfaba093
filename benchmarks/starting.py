"""This measures how long a task takes to reach the model, from the app's box and through the bare `claude`.

The real program runs against the tests' mock API, in the tests' private namespaces.
"""

import json
import os
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, Invalid

_REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.append(str(_REPOSITORY / "tests"))


def _timed(lab, task: str, begin: Callable[[], object]) -> float:
    """This gives the time until the model is asked, and then stops the job."""
    asked = []
    lab.api.scenes[task] = lambda _: asked.append(time.perf_counter()) or []
    began = time.perf_counter()
    begin()
    lab.until(lambda: asked, "the task to reach the model")
    time.sleep(2)
    for job in lab.threads():
        subprocess.run(["claude", "stop", job["jobId"]], env=lab.env, check=True, capture_output=True)
    return asked[0] - began


def _measure(runs: int) -> tuple[float, float]:
    from support.lab import Lab
    from support.project import Project

    home = Path(os.environ["HOME"])
    (home / ".claude").mkdir(parents=True)
    (home / "cockpit").mkdir()
    project, ours, bare = Project(home / "shop", home), [], []
    project.session()
    with Lab(project) as lab:
        app = lab.open("cockpit")
        lab.sees(app, "Targeting")
        for run in range(runs + 1):
            lab.press(app, "N")
            time.sleep(1)
            lab.press(app, "-l", f"Count shelf {run}")
            lab.sees(app, f"Count shelf {run}")
            ours.append(_timed(lab, f"Count shelf {run}", partial(lab.press, app, "Enter")))
            command = ["claude", "--bg", f"Count crate {run}"]
            start = partial(subprocess.run, command, env=lab.env, cwd=project.root, capture_output=True)
            bare.append(_timed(lab, command[-1], start))
    # The first run also starts the supervisor.
    return median(ours[1:]), median(bare[1:])


def task(options: Namespace) -> Iterator[Figure]:
    from support.private import private_command

    command = private_command([sys.executable, "-m", "benchmarks.starting", str(options.runs)])
    if not (options.claude and command):
        return
    home = Path("/tmp/home")  # The namespaces have a /tmp of their own.
    folders = {"HOME": "", "CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "COCKPIT_HOME": "cockpit"}
    env = {name: str(home / folder) for name, folder in folders.items()}
    env |= {"PATH": os.environ["PATH"], "COCKPIT_TEST_CLAUDE": str(options.claude)}
    done = subprocess.run(command, cwd=_REPOSITORY, env=env, capture_output=True, text=True)
    if done.returncode:
        raise Invalid(done.stderr[-1000:])
    ours, bare = json.loads(done.stdout)
    what = "From Enter on a new task to the model's first request"
    yield Figure(what, ours, baseline=bare, against="`claude --bg`", at_most=bare + 1)


if __name__ == "__main__":
    print(json.dumps(_measure(int(sys.argv[1]))))
