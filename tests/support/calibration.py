"""Threads to learn from, a model's findings, and what a prompt is told."""

import json
import os
import re
import time

from cockpit.features.calibration import deliveries
from cockpit.features.calibration.records import Delivery, Preference
from cockpit.features.calibration.store import writing
from support.memory import MODEL

QUOTE = "stop patching symptoms, tell me the root cause first"
CAUSE = {
    "content": "Find and state the root cause of a bug before changing any code.",
    "quote": QUOTE,
    "keywords": ["bug", "crash", "traceback", "stack trace", "broken"],
    "phrasings": ["help me fix this bug", "why is my code failing"],
    "examples": ["the cart total is wrong after removing an item", "the import script crashes on empty rows"],
}
RELATED, UNRELATED = "the export job crashes on empty files", "draft a thank-you note to our courier"


def use_model(project):
    project.configure(f"[recall]\nmodel = {json.dumps(str(MODEL))}")


def talk(thread, *prompts, at=None):
    at = at or time.time()
    for step, prompt in enumerate(prompts):
        thread.prompt(at + step, prompt)
        thread.reply(at + step + 0.5, "Here is a long and careful answer. " * 8)


def idle(thread, minutes=20):
    os.utime(thread.path, (time.time() - 60 * minutes,) * 2)
    return thread


def corrected(project, minutes=20, cwd=None):
    thread = project.thread(cwd=cwd)
    talk(thread, "login fails, fix it", f"No, {QUOTE}.")
    return idle(thread, minutes)


def add(project, content, *options, **more):
    return project.json("calibration", "add", "--content", content, *options, **more)["id"]


def profile(project, *options):
    return project.json("calibration", "--show-profile", *options)["rows"]


def told(project, thread, prompt="go on", **fields):
    answer = project.hook("UserPromptSubmit", thread, prompt=prompt, **fields)
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def ids_in(text):
    return [int(number) for number in re.findall(r"^- \[(\d+)\]", text, re.MULTILINE)]


def judged(row, verdicts, threads=99):
    """Deliver a row once for each letter: followed, ignored, corrected, or - for no verdict."""
    with writing() as store:
        for step, letter in enumerate(verdicts):
            given = Delivery(row, f"thread-{step % threads}", time.time(), os.urandom(8).hex())
            deliveries.log(store, given)
            outcome = {"f": "followed", "i": "ignored", "c": "corrected"}.get(letter, "")
            deliveries.judge(store, given, outcome, "")


def stored(kind=Preference):
    with deliveries.current() as store:
        return store.all(kind)


def all_ignored(request_text):
    numbers = re.findall(r"^Delivery (\d+):", request_text, re.MULTILINE)
    return json.dumps({"row_effectiveness": [{"delivery": n, "outcome": "ignored"} for n in numbers]})
