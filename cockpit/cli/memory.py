"""These commands check, measure and add to the memory."""

import sys
import time
from dataclasses import replace
from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import iso
from cockpit.base.files.errors import CockpitError
from cockpit.cli import memory_facts
from cockpit.cli.bank import discard_draft, read_draft
from cockpit.cli.common import Group, json_option, report, say, table, warn, workspace
from cockpit.cli.recall import index
from cockpit.core.actions.findings import undismissed
from cockpit.features.memory.budget import Budget
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.places import shown
from cockpit.features.memory.startup import Startup, measure_startup
from cockpit.features.remember.edits import rule_scope
from cockpit.features.remember.kinds import (
    KINDS,
    OTHER_NAMES,
    jot_down,
    keep,
    kind_named,
    new_note,
)
from cockpit.features.remember.writing import FACT_KINDS

_KIND = click.Choice([*KINDS, *OTHER_NAMES])


@click.group("memory", cls=Group)
def memory() -> None:
    """Check, measure and add to what Claude Code remembers."""


for _command in (index, *memory_facts.COMMANDS):
    memory.add_command(_command)


@memory.command("lint")
@json_option
def lint(as_json: bool) -> None:
    """Find broken imports, dead links and whatever is never loaded. Exits 1 on errors."""
    from cockpit.features.memory.lint import lint as check

    found = workspace()
    files = MemoryFiles(found)
    findings = undismissed(found, check(files), time.time())
    errors = sum(finding.level == "fail" for finding in findings)
    data, lines = [], []
    for finding in findings:
        level, path = "error" if finding.level == "fail" else "warning", finding.path or found.root
        place = {"path": found.relative(path), "line": finding.line}
        data.append(
            {"id": finding.id, "kind": finding.kind, "level": level, **place, "message": finding.message}
        )
        lines.append(
            f"{shown(found, path)}:{finding.line}: {level}: {finding.message} [{finding.kind}] {finding.id}"
        )
    counts = f"{phrases.count(errors, 'error')} and {phrases.count(len(findings) - errors, 'warning')}"
    lines.append(f"{counts} in {phrases.count(len(files.entries), 'file')}.")
    report(as_json, {"findings": data, "files": len(files.entries)}, "\n".join(lines))
    if errors:
        raise click.exceptions.Exit(1)


def _budget_text(budget: Budget, startup: Startup | None) -> str:
    found, baseline = budget.workspace, budget.baseline
    rows: list[list[object]] = [["Tokens", "Change" if baseline else "", "Always on"]]
    for loaded in budget.files:
        via = f" (imported by {loaded.via.name})" if loaded.via else ""
        growth = budget.growth(loaded)
        rows.append([f"{loaded.tokens:,}", f"{growth:+,}" if growth else "", shown(found, loaded.path) + via])
    lines = [table([*rows, [f"{budget.tokens:,}", "", "in all, estimated"]], right=(0, 1)), ""]
    if startup:
        measured = f"Threads start at {startup.tokens:,} tokens (the median of the last {startup.threads})"
        lines.append(f"{measured}, with Claude Code's own prompt, tools and skills.")
    else:
        lines.append("There is no transcript yet from which to measure the start-up size.")
    if baseline is None:
        lines.append("No baseline yet: `cockpit memory budget --accept` makes this the limit.")
    elif budget.over:
        lines.append(
            f"That is {budget.over:,} over the baseline of {baseline.tokens:,}. To get back under it:"
        )
        lines += [
            f"  {shown(found, m.path)}:{m.line}: {m.message} ({m.tokens:,} tokens)" for m in budget.moves()
        ]
    else:
        lines.append(f"Within the baseline of {baseline.tokens:,}, with {budget.room():,} to spare.")
    return "\n".join(lines)


def _budget_json(budget: Budget, startup: Startup | None) -> dict[str, Any]:
    relative, baseline = budget.workspace.relative, budget.baseline
    return {
        "tokens": budget.tokens,
        "files": [
            {
                "path": relative(loaded.path),
                "kind": loaded.kind,
                "tokens": loaded.tokens,
                "imported_by": relative(loaded.via) if loaded.via else None,
                "growth": budget.growth(loaded),
            }
            for loaded in budget.files
        ],
        "startup": startup and {"tokens": startup.tokens, "threads": startup.threads},
        "baseline": baseline and {"tokens": baseline.tokens, "accepted": iso(baseline.accepted)},
        "over": budget.over,
        "advice": [
            {"path": relative(move.path), "line": move.line, "tokens": move.tokens, "message": move.message}
            for move in budget.moves()
        ],
    }


@memory.command("budget")
@click.option("--check", is_flag=True, help="Exit 1 if the tier has grown past the baseline.")
@click.option("--accept", is_flag=True, help="Make the present size the baseline.")
@click.option("--room", type=click.IntRange(0), metavar="TOKENS", help="With --accept: allow this much more.")
@json_option
def budget(check: bool, accept: bool, room: int | None, as_json: bool) -> None:
    """Show what every thread loads before its first prompt, and hold it to a baseline."""
    if (room is not None and not accept) or (check and accept):
        raise click.UsageError("--room goes with --accept, and --check goes without it.")
    found = workspace()
    tier = Budget(found)
    if accept:
        tier.accept(time.time(), room or 0)
    startup = measure_startup(found)
    report(as_json, _budget_json(tier, startup), _budget_text(tier, startup))
    if check and tier.baseline is None:
        warn("There is no baseline to check against.")
    if check and tier.over:
        raise click.exceptions.Exit(1)


def _name_draft(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from cockpit.core.actions.bank import new_draft_path

        say(f"Draft file: {new_draft_path('learning').as_posix()}")
        context.exit()


@memory.command("add")
@click.argument("kind", type=_KIND, metavar="KIND")
@click.argument("title", default="")
@click.option("--text", default="", help="What was learned, as markdown. Its first line is the headline.")
@click.option("--file", metavar="FILE|-", help="The same from a file, which may start with `# Title`.")
@click.option("--paths", multiple=True, metavar="GLOB", help="For a rule: the files it applies to.")
@click.option("--always", is_flag=True, help="For a rule: load it in every thread.")
@click.option("--topic", default="", help="For a pitfall: add it to pitfalls_TOPIC.md.")
@click.option("--into", default="", metavar="NOTE", help="For a fact: add it to the end of this note.")
@click.option("--no-index", is_flag=True, help="Add no line to MEMORY.md.")
@click.option("--duplicate", is_flag=True, help="Add it even if it repeats something.")
@click.option("--supersedes", multiple=True, metavar="NOTE", help="For a fact: the note that it replaces.")
@click.option("--skill", is_flag=True, hidden=True, is_eager=True, expose_value=False, callback=_name_draft)
@json_option
def add(kind: str, title: str, text: str, file: str | None, as_json: bool, **options: Any) -> None:
    """Write a note to its home.

    KIND is user, feedback, project, reference or decision (facts), or pitfall, narrative, task, rule,
    learning, preference or global.
    """
    from cockpit.core.sessions.caller import calling_thread, sole_session
    from cockpit.core.sessions.survey import Survey

    kind = kind_named(kind).name
    paths, always, topic = options["paths"], options["always"], options["topic"]
    if ((paths or always) and kind != "rule") or (paths and always) or (topic and kind != "pitfall"):
        raise click.UsageError("A rule takes either --paths or --always, and only a pitfall takes --topic.")
    if (options["supersedes"] or options["into"]) and kind not in FACT_KINDS:
        raise click.UsageError("Only a fact takes --supersedes or --into.")
    drafted, source = read_draft(file) if file else ("", None)
    text = "\n\n".join(filter(None, (text.replace("\r\n", "\n"), drafted)))
    found = workspace()
    owner = sole_session(Survey(found), None, calling_thread()) if kind == "task" else None
    note = replace(
        new_note(kind, title, text, time.time()),
        paths=paths,
        always=always,
        topic=topic,
        session=owner.id if owner else "",
        into=options["into"],
        supersedes=options["supersedes"],
        may_repeat=options["duplicate"],
        is_listed=not options["no_index"],
    )
    done = keep(found, note)
    discard_draft(source)
    scope = rule_scope(found.root, note) if kind == "rule" else ()
    data = {
        "kind": kind,
        "path": found.relative(done.path),
        "index": done.index and found.relative(done.index),
    }
    lines = [f"Wrote {shown(found, done.path)} ({', '.join((done.tier, *scope))})."]
    if done.index:
        lines.append(f"Listed it in {shown(found, done.index)}.")
    if done.growth:
        lines.append(f"Every thread now loads {phrases.count(done.growth, 'token')} more.")
    more = {"tier": done.tier, "growth": done.growth, "similar": list(map(found.relative, done.similar))}
    report(as_json, data | more, "\n".join(lines))
    if not as_json:
        for old in done.similar:
            memory_facts.offer_to_retire(found, old, done.path)


@memory.command("remember")
@click.argument("text")
@click.option(
    "--as", "kind", type=_KIND, metavar="KIND", help="Where it goes; without this, you are shown the choice."
)
@json_option
def remember_this(text: str, kind: str | None, as_json: bool) -> None:
    """Keep a note, after seeing where each kind goes and whether other projects will see it."""
    files = MemoryFiles(workspace())
    if kind is None:
        choices = "\n".join(
            f"{one.name:<11} {one.what}. It goes to {one.where(files)}.\n{'':<12}{one.audience(files)}"
            for one in KINDS.values()
        )
        if not sys.stdin.isatty():
            raise CockpitError(f"Say with --as which kind of note it is:\n{choices}")
        click.echo(phrases.clean(choices), err=True)
        kind = click.prompt("Which kind", "project", type=_KIND, show_choices=False, err=True)
    chosen = kind_named(str(kind))
    told = jot_down(files, chosen, text, time.time())
    report(as_json, {"kind": kind, "where": chosen.where(files), "other_projects": chosen.is_global}, told)


remember_this.ignore_unknown_options = True
