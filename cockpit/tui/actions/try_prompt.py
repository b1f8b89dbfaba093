"""A box that shows what a prompt would bring up, as it is typed."""

import asyncio
import contextlib

from cockpit.base.files.errors import CockpitError
from cockpit.features.calibration import embedder
from cockpit.features.calibration.matching import Candidates, Nearness, scores_for
from cockpit.features.calibration.store import reading
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Option, Picker


async def try_a_prompt(app: Host) -> int | None:
    """Return the preference that was chosen. Nothing is delivered."""
    workspace = app.workspace
    loaded: list[Nearness | None] = [None]

    def load() -> Nearness | None:
        with contextlib.suppress(CockpitError):
            model = embedder.load(workspace)
            embedder.backfill(workspace, 3, model)
            with reading() as store:
                if embedder.is_worth_loading(store, Candidates(store, str(workspace.root)).subject):
                    return embedder.nearness(store, model)
        return None

    async def add_meaning() -> None:
        loaded[0] = await asyncio.to_thread(load)
        picker.refill()

    def find(prompt: str) -> list[Option[int]]:
        try:
            with reading(hurried=True) as store:
                scores = scores_for(store, prompt, loaded[0]) if prompt.strip() else {}
                chosen = Candidates(store, str(workspace.root)).choose(
                    scores, workspace.config.calibration_floor
                )
        except CockpitError as error:
            return [Option(0, str(error))]
        chosen.sort(key=lambda match: match.score is None)
        return [
            Option(m.row.id, f"{'always' if m.score is None else f'{m.score:.2f}':<7}{m.row.content}")
            for m in chosen
        ]

    picker = Picker("What a new thread would be told", "Type a prompt", find, classes="-wide")
    # The box opens at once, so that no key falls on the page; it matches on words until the model is there.
    app.run_worker(add_meaning())
    return await app.push_screen_wait(picker)
