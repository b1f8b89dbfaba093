"""Commands that show and change what stands in a session."""

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import local_day
from cockpit.cli.common import Group, json_option, number_argument, report, workspace
from cockpit.core.actions.standing import add_line, correct_line, find_line, retire_lines
from cockpit.core.sessions.entry_parts import INSTRUCTION
from cockpit.core.sessions.standing import KINDS, StandingLine, what_stands
from cockpit.core.sessions.standing_section import LABELS
from cockpit.core.sessions.survey import Survey


@click.group("standing", cls=Group)
def standing() -> None:
    """Show or change what every later thread of a session is told."""


def _listed(line: StandingLine) -> str:
    day = f"{local_day(line.when.ts)}, " if line.when else ""
    return phrases.clean(f"[{line.id}] {LABELS[line.kind]}: {line.text} ({day}{line.source_words})")


@standing.command("list")
@number_argument
@click.argument("words", nargs=-1)
@click.option("--kind", type=click.Choice(KINDS), help="Only the lines of this kind.")
@json_option
def list_lines(number: str, words: tuple[str, ...], kind: str | None, as_json: bool) -> None:
    """List what stands in session N, or the lines that hold all of WORDS."""
    survey = Survey(workspace())
    session = survey.session(number)
    session.refuse_if_unreadable()
    lines = [
        line
        for line in what_stands(session, survey.sessions)
        if kind in (None, line.kind) and all(word.casefold() in line.text.casefold() for word in words)
    ]
    data = {"session": session.id, "lines": [line.as_json() for line in lines]}
    report(as_json, data, "\n".join(map(_listed, lines)) or "No such line stands.")


@standing.command("add")
@number_argument
@click.argument("text")
@click.option("--kind", type=click.Choice(KINDS), default=INSTRUCTION, help="By default, an instruction.")
@json_option
def add(number: str, text: str, kind: str, as_json: bool) -> None:
    """Add a line to what stands in session N."""
    survey = Survey(workspace())
    key = add_line(survey.session(number), kind, text, survey.now)
    report(as_json, {"id": key}, f"Added [{key}].")


@standing.command("correct")
@number_argument
@click.argument("key", metavar="ID")
@click.argument("text")
@json_option
def correct(number: str, key: str, text: str, as_json: bool) -> None:
    """Put new words in the place of a line."""
    survey = Survey(workspace())
    session = survey.session(number)
    session.refuse_if_unreadable()
    old = find_line(what_stands(session, survey.sessions), key)
    new = correct_line(session, old, text, survey.now)
    report(as_json, {"id": new}, f"Replaced [{old.id}] with [{new}].")


@standing.command("retire")
@number_argument
@click.argument("keys", metavar="ID...", nargs=-1, required=True)
@json_option
def retire(number: str, keys: tuple[str, ...], as_json: bool) -> None:
    """Stop passing lines on. They stay in the bank log."""
    survey = Survey(workspace())
    session = survey.session(number)
    session.refuse_if_unreadable()
    stands = what_stands(session, survey.sessions)
    lines = [find_line(stands, key) for key in dict.fromkeys(keys)]
    retire_lines(session, lines, survey.now)
    report(as_json, {"retired": [line.id for line in lines]}, f"Retired {phrases.count(len(lines), 'line')}.")
