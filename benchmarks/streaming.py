"""Key to paint while an answer streams from the tests' mock API on loopback, at 50 words a second."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import quantiles

from benchmarks.app import KEY_TO_PAINT, moves_down
from benchmarks.figures import Figure
from benchmarks.rig import COUNTED, SESSIONS, Rig, rigged
from benchmarks.terminal import Terminal

_LETTERS = "bcfjkmpqvxyz" * 3


def _send(app: Terminal, keys: str) -> None:
    app.send(keys)
    app.rest(0.4)


def _moving(app: Terminal) -> list[float]:
    return moves_down(app) + [app.press("k", f"Pointer{index:02}") for index in range(SESSIONS - 2, -1, -1)]


def _typing(app: Terminal) -> list[float]:
    _send(app, "#")
    times = [app.press(letter, f"#{_LETTERS[: count + 1]}") for count, letter in enumerate(_LETTERS)]
    _send(app, "\x15")
    return times


def _beside(what: str, times: list[float], idle: list[float]) -> Iterator[Figure]:
    slow, slow_idle = (quantiles(part, n=10)[-1] for part in (times, idle))
    yield Figure(what, slow, "s", slow_idle, "Idle", at_most=KEY_TO_PAINT)


def _measure(rig: Rig, name: str, requests: list[object]) -> Iterator[Figure]:
    with Terminal(rig, "cockpit") as app:
        app.wait_for(COUNTED)
        app.rest(2)
        home = _moving(app)
        app.press("Q", "spends tokens")
        idle = _typing(app)
        _send(app, "hello\r")
        starting = _typing(app)
        while not requests:
            starting += _typing(app)
        yield from _beside(f"{name}, typing while it starts", starting, idle)
        app.wait_for("word")
        yield from _beside(f"{name}, typing under an answer", _typing(app), idle)
        _send(app, "\n")
        yield from _beside(f"{name}, home with the answer hidden", _moving(app), home)
        app.press("Q", "Thinking")
        app.press("\x1b", "Cancelled")


def keys(options: Namespace) -> Iterator[Figure]:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.model_api import KEY, Drip, ModelApi

    for name in ("SDK", "`claude -p`") if options.claude else ("SDK",):
        api = ModelApi()
        api.answer = lambda _: Drip([f"word{n}" + (" " if n % 60 else "\n") for n in range(9000)], 0.02)
        with rigged(options.corpus) as rig:
            rig.env |= {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": api.url}
            rig.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
            # Its own config folder, so that it leaves nothing in the corpus.
            own = [f"CLAUDE_CONFIG_DIR={rig.home}", f"CLAUDE_CODE_TMPDIR={rig.home.parent}"]
            program = json.dumps(["env", *own, str(options.claude)])
            through_claude = f'[llm]\nbackend = "claude"\n[launch]\nclaude = {program}'
            rig.configure('[llm]\nbackend = "api"' if name == "SDK" else through_claude)
            try:
                yield from _measure(rig, name, api.requests)
            finally:
                api.close()
