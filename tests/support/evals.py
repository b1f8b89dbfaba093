"""Eval cases, and a mock model whose replies depend on the instructions that it is sent."""

import json
import random
import re

from cockpit.agents.claude.eval_cases import TOPIC, editions
from cockpit.base.workspace import trust
from support.mock_api import text_of

GOOD, NARROW = "Always name the currency.", "For the orders that you were shown, name the currency."


def add_case(project, name, grader="type: regex\npattern: GBP", body="", suite=""):
    project.write(f"evals/{suite}{name}/prompt.md", f"---\nmax_turns: 2\n---\nTotal of order {name}?\n")
    project.write(f"evals/{suite}{name}/graders/check.md", f"---\n{grader}\n---\n{body}\n")


def trust_cases(project):
    trust.accept(project.root, editions(project.workspace), TOPIC)


def furnish_evals(project, count=6):
    project.write("CLAUDE.md", "# Shop\r\n\r\nBe brief.\r\n")
    for number in range(count):
        add_case(project, f"n{number}")
    trust_cases(project)


class Pupil:
    """It names the currency if told to, but for one time in twenty. The proposer offers `edits` in turn."""

    def __init__(self, edits=(), seen=(), seed=1):
        self.edits, self.seen, self.seed, self.shown, self.noise = list(edits), seen, seed, [], {}

    def __call__(self, request):
        system = text_of(request.get("system") or "")
        asked = "\n".join(text_of(message["content"]) for message in request["messages"])
        if "You improve one file" in system:
            self.shown.append(asked)
            return json.dumps({"why": "It may help.", "old": "", "new": self.edits.pop(0)})
        knows = GOOD in system or (NARROW in system and any(f"order {name}?" in asked for name in self.seen))
        # Runs arrive in any order, so each case has noise of its own, with and without the instruction.
        key = f"{self.seed} {re.findall(r'order (n[0-9]+)', asked)[:1]} {knows}"
        return "12 GBP" if knows != (self.noise.setdefault(key, random.Random(key)).random() < 0.05) else "12"
