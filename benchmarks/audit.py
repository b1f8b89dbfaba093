"""The audit's precision and recall on labelled threads."""

import tomllib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from time import time

from benchmarks.figures import Figure
from benchmarks.rig import own_home
from cockpit.agents.claude.sample import Transcript
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.audit.report import audit

_TOOLS = {"shell": "Bash", "fails": "Bash", "edit": "Edit", "web": "WebFetch", "agent": "Agent"}


def play(thread: Transcript, script: str, ts: float) -> None:
    """Each line of the script is a step, such as `user: go on`, `fails: make` or `read: a.py 6` (KB)."""
    for step, line in enumerate(filter(str.strip, script.split("\n"))):
        kind, _, text = line.strip().partition(": ")
        if kind == "user":
            thread.prompt(ts + step, text)
        elif kind == "read":
            name, _, size = text.rpartition(" ")
            call = thread.ask(ts + step, "Read", {"file_path": str(thread.cwd / name)})
            thread.result(ts + step, call, "x" * int(1000 * float(size)))
        else:
            given = {"file_path": str(thread.cwd / text)} if kind == "edit" else {"command": text}
            thread.call(ts + step, _TOOLS[kind], given, failed=kind == "fails")


def outcomes(name: str) -> Iterator[tuple[dict, list[str]]]:
    """Each case, with the kinds of its findings."""
    for case in tomllib.loads((Path(__file__).parent / f"habits/{name}.toml").read_text("utf-8"))["case"]:
        with own_home() as folder:
            (folder / "shop").mkdir()
            for number, script in enumerate(case["threads"]):
                play(Transcript(folder / "claude", folder / "shop"), script, time() - 86400 + 1000 * number)
            yield case, [one.kind for one in audit(Survey(open_workspace(folder / "shop"))).findings]


def quality(_: Namespace) -> Iterator[Figure]:
    cases = [(case["expect"], found) for case, found in outcomes("held_out")]
    made, planted = sum(len(found) for _, found in cases), sum(expected != "none" for expected, _ in cases)
    right = sum(expected in found for expected, found in cases)
    yield Figure("Findings", made, "", at_least=50)
    yield Figure("Those that are right", 100 * right / made, "%", at_least=90)
    yield Figure(f"The {planted} planted habits that were found", 100 * right / planted, "%", at_least=80)
