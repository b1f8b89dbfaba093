"""This measures how long a task takes to reach the model, through Cockpit and through the bare `claude`.

The real program runs against the tests' mock API, in the tests' private namespaces.
"""

import json
import os
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, Invalid

_REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.append(str(_REPOSITORY / "tests"))


def _measure(runs: int) -> tuple[float, float]:
    from support.lab import Lab
    from support.project import Project

    home = Path(os.environ["HOME"])
    (home / ".claude").mkdir(parents=True)
    (home / "cockpit").mkdir()
    project, times = Project(home / "shop", home), ([], [])
    with Lab(project) as lab:
        for run in range(runs + 1):
            for own, command in zip(times, (["cockpit", "new", "--task"], ["claude", "--bg"]), strict=True):
                task = f"Count shelf {run} with {command[0]}"
                lab.api.scenes[task] = lambda _, own=own: own.append(time.perf_counter() - began) or []  # noqa: B023
                began = time.perf_counter()
                subprocess.run(
                    [*command, task], env=lab.env, cwd=project.root, check=True, capture_output=True
                )
                lab.until(lambda: len(own) > run, "the task to reach the model")  # noqa: B023
                del lab.api.scenes[task]
                time.sleep(2)
                for job in lab.threads():
                    subprocess.run(["claude", "stop", job["jobId"]], env=lab.env, capture_output=True)
                del own[run + 1 :]
    # The first run also starts the supervisor.
    return median(times[0][1:]), median(times[1][1:])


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
