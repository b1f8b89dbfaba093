"""These commands move the preferences in and out."""

from pathlib import Path

import click

from cockpit.base.files import phrases
from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.boundary import insist_on_own
from cockpit.cli.common import command, confirm, json_option, report, say, workspace, yes_option
from cockpit.features.calibration import claude_md, deliveries, embedder, exchange, overview
from cockpit.features.calibration.cairn import read_cairn
from cockpit.features.calibration.store import writing

_PATH = click.Path(path_type=Path)


@command("export")
@click.argument("file", type=_PATH, required=False)
@yes_option
def export(file: Path | None, yes: bool) -> None:
    """Write the whole store as JSON, to FILE or to standard output."""
    insist_on_own()
    with deliveries.current() as store:
        data = exchange.export(store)
    if file is None or str(file) == "-":
        return click.echo(data, nl=False)
    if file.exists():
        confirm(f"Replace {file}?", yes)
    write_bytes(file, data)
    return say(f"Wrote {file}. It holds your own words and prompts.")


def _merge(archive: exchange.Archive, source: str, as_json: bool) -> None:
    with writing() as store:
        added, known = exchange.merge(store, archive, source)
        off = " Calibration is switched off." if "disabled" in store.switches() else ""
    embedder.backfill(workspace())
    report(
        as_json,
        {"added": added, "known": known},
        f"Added {phrases.count(added, 'row')}; {known} known already.{off}",
    )


@command("import")
@click.argument("file", type=_PATH)
@json_option
def import_archive(file: Path, as_json: bool) -> None:
    """Add the preferences of an export that are not here yet, with their history."""
    _merge(exchange.read_archive(file), file.name, as_json)


@command("import-cairn")
@click.argument("path", type=_PATH)
@json_option
def import_cairn(path: Path, as_json: bool) -> None:
    """Add the preferences of a Cairn database or checkout, which is only read."""
    _merge(read_cairn(path), "Cairn", as_json)


@command("import-claude-md")
@click.argument("files", metavar="[FILE]...", type=_PATH, nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only say what would be added.")
@json_option
def import_claude_md(files: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
    """Pin the first-person preferences of CLAUDE.md: by default your own and this workspace's."""
    found = workspace()
    if not (paths := files or claude_md.usual_files(found)):
        raise CockpitError("There is no CLAUDE.md here or in Claude Code's folder. Name a file.")
    with writing(keep=not dry_run) as store:
        done = [claude_md.import_file(store, found, path) for path in paths]
    embedder.backfill(found)
    lines = []
    for one in done:
        lines.append(f"{found.relative(one.path)}: {len(one.added)} new, {one.known} known already.")
        lines += [f"- Preference {row.id}: {row.content}" for row in one.added]
        lines += [
            f"- Preference {row.id} is archived, as its line is gone: {row.content}" for row in one.withdrawn
        ]
    data = {
        "rows": [overview.row_json(row) for one in done for row in one.added],
        "known": sum(one.known for one in done),
    }
    if dry_run:
        lines.append("This was a dry run; nothing is stored.")
    report(as_json, data, "\n".join(lines))


@command("backfill")
@json_option
def backfill(as_json: bool) -> None:
    """Embed the preferences that have no embeddings yet. This also happens by itself, a little at a time."""
    found = workspace()
    if why_not := embedder.why_not(found):
        raise CockpitError(why_not)
    done = embedder.backfill(found)
    report(as_json, {"embedded": done}, f"Embedded {phrases.count(done, 'row')}.")


VERBS = (export, import_archive, import_cairn, import_claude_md, backfill)
