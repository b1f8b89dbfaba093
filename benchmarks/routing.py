"""Routing and drift on the model-labelled tasks over the demo's sessions."""

import time
import tomllib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.rig import own_home
from cockpit.core.sessions.folder import read_sessions
from cockpit.demo.generate import Shop
from cockpit.features.supervisor.routing import better_homes, route

_TASKS = Path(__file__).parents[1] / "tests/labelled/routing.toml"


def scores(_: Namespace) -> Iterator[Figure]:
    labelled = tomllib.loads(_TASKS.read_text("utf-8"))
    with own_home() as folder:
        sessions = read_sessions(Shop(folder, time.time()).generate())
    by_id = {session.id: session for session in sessions}
    tasks = [(number, task) for number, listed in labelled.items() for task in listed]
    first = [[found.session.id for found in route(sessions, task)[:1]] == [number] for number, task in tasks]
    alarms = [bool(better_homes(sessions, [(by_id[number], task)])[0]) for number, task in tasks]
    caught = [
        bool(home) and home[0].id == number
        for own in labelled
        for number, listed in labelled.items()
        if number != own
        for home in better_homes(sessions, [(by_id[own], task) for task in listed])
    ]
    for what, hits, target in (
        ("The right session comes first", first, {"at_least": 85}),
        ("A task in its own session is taken for drift", alarms, {"at_most": 5}),
        ("A task put in another session is caught, with its right home", caught, {}),
    ):
        yield Figure(f"{what}: {sum(hits)} of {len(hits)}", 100 * sum(hits) / len(hits), "%", **target)
