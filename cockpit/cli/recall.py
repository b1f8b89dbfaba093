"""Searching the memory, and keeping its index."""

import math
import sys
import time

import click

from cockpit.agents.claude.markers import agent_variable
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.search import model
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import (
    command,
    confirm,
    json_option,
    reading_progress,
    report,
    warn,
    workspace,
    yes_option,
)
from cockpit.cli.workspaces import Report, all_workspaces_option, for_each
from cockpit.features.memory.recall.engine import Recall
from cockpit.features.memory.recall.hint import model_hint
from cockpit.features.memory.recall.hits import Only
from cockpit.features.memory.recall.tiers import DEFAULT_BUDGET, DEFAULT_LIMIT, results_markdown, tiered


@command("recall")
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--budget",
    type=click.IntRange(1),
    default=DEFAULT_BUDGET,
    show_default=True,
    metavar="TOKENS",
    help="How much to print.",
)
@click.option(
    "--limit", type=click.IntRange(1, 500), default=DEFAULT_LIMIT, show_default=True, help="How many results."
)
@click.option(
    "--transcripts/--no-transcripts",
    default=None,
    help="Search what was said in threads too. On by default, except inside a thread.",
)
@click.option("--session", metavar="N", help="Only this session's conversations and bank entries.")
@click.option("--speaker", metavar="you|agent", help="Only what you, or the agent, said.")
@click.option("--since", metavar="DAY", help="Only what was said on or after this day, such as 2026-03-01.")
@click.option("--until", metavar="DAY", help="Only what was said on or before this day.")
@click.option("--words", is_flag=True, help="Search by words alone, even if there is a model.")
@all_workspaces_option
@json_option
def recall(
    query: tuple[str, ...],
    budget: int,
    limit: int,
    transcripts: bool | None,
    words: bool,
    as_json: bool,
    **filters: str | None,
) -> None:
    """Search your notes, bank entries and conversations. Any text is a query."""
    only = Only()
    for name, value in filters.items():
        only = only.with_value(name, value, time.time()) if value else only
    # What a model asks for stays as narrow as it has always been.
    talk = (only != Only() or not agent_variable()) if transcripts is None else transcripts

    def search(found: Workspace) -> Report:
        engine = Recall(found, meaning=not words)
        engine.refresh()
        if talk:
            engine.refresh_conversations(reading_progress)
        results = tiered(engine.memory, engine.search(" ".join(query), limit, talk=talk, only=only), budget)
        if note := engine.warning or (not (words or agent_variable()) and model_hint(engine)):
            warn(note)
        if engine.unembedded:
            left = phrases.count(engine.unembedded, "passage")
            warn(f"Searched {left} by words alone; `cockpit memory index` embeds the rest.")
        nothing = "Nothing found."
        if not talk:
            nothing += " --transcripts also searches what was said in threads."
        data = {"results": [result.as_json() for result in results], "semantic": engine.by_meaning}
        return data, results_markdown(results) or nothing

    report(as_json, *for_each(search))


# "git push --force" is a query too.
recall.ignore_unknown_options = True


@command("index")
@click.option("--semantic", is_flag=True, help="Set up search by meaning, downloading the model if need be.")
@click.option("--rebuild", is_flag=True, help="Start from nothing.")
@yes_option
@json_option
def index(semantic: bool, rebuild: bool, yes: bool, as_json: bool) -> None:
    """Bring recall's index fully up to date. A search does as much of this as it has time for."""
    found = workspace()
    if semantic and not model.has_extra():
        raise CockpitError(model.NEEDS_EXTRA)
    if semantic and (not model.model_folder(found) or (rebuild and not found.config.recall_model)):
        confirm(f"Download {model.REPOSITORY} ({model.MEGABYTES} MB) from Hugging Face?", yes)
        model.download()
    engine = Recall(found)
    if rebuild:
        engine.index.delete()
    changed = engine.refresh(patience=0)
    if engine.unembedded:
        with click.progressbar(length=engine.unembedded, label="Embedding", file=sys.stderr) as bar:
            engine.refresh(math.inf, lambda done, _: bar.update(done - bar.pos))
    if engine.warning:
        if semantic:
            raise CockpitError(engine.warning)
        warn(engine.warning)
    how = "words and meaning" if engine.by_meaning else "words"
    data = {"indexed": [found.relative(path) for path in changed], "semantic": engine.by_meaning}
    report(as_json, data, f"Indexed {phrases.count(len(changed), 'changed file')}. Recall searches by {how}.")
