"""Showing what a session changed."""

import click

from cockpit.base.files import phrases
from cockpit.cli.common import command, json_option, report, say, session_argument, table, warn, workspace
from cockpit.core.review.branch_state import BranchState, read_branch_state
from cockpit.core.review.changes import Changes, read_changes
from cockpit.core.review.review import mark_reviewed, read_review
from cockpit.core.sessions.caller import calling_thread, meant_session
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


def _summary(survey: Survey, session: Session, changes: Changes, state: BranchState) -> str:
    lines = state.sentences(survey.now)
    if state.branch:
        lines += [
            f"  {commit.id[:7]} {phrases.shorten(commit.subject, 100)}" for commit in state.branch.commits
        ]
    rows = []
    for file in changes.files:
        counts = ["", ""] if file.added is None else [f"+{file.added}", f"-{file.removed}"]
        guess = "a guess from its shell commands" if file.path in changes.guessed else ""
        rows.append([file.path, *counts, guess])
    if rows:
        lines += [f"Session {session.label} changed {changes.scope}:", table(rows, (1, 2))]
    elif not (state.merged or changes.unknown):
        lines.append(f"Session {session.label} changed nothing {changes.scope}.")
    return "\n".join(lines)


@command("diff")
@session_argument
@click.option(
    "--since-bank", is_flag=True, help="In a worktree, only since the last bank, not the whole branch."
)
@click.option("--new", "only_new", is_flag=True, help="Only what is new since you last reviewed it.")
@click.option("--reviewed", is_flag=True, help="Show what is new, and mark it as reviewed.")
@click.option("--stat", "only_files", is_flag=True, help="List the files without their lines.")
@json_option
def diff(
    number: str | None, since_bank: bool, only_new: bool, reviewed: bool, only_files: bool, as_json: bool
) -> None:
    """Show what a session changed on its branch, or since its last bank."""
    if since_bank and (only_new or reviewed):
        raise click.UsageError("--since-bank does not go with --new or --reviewed.")
    survey = Survey(workspace())
    session = meant_session(survey, number, calling_thread())
    review = read_review(survey, session) if only_new or reviewed else None
    changes = review.new if review else read_changes(survey, session, since_bank=since_bank)
    state = read_branch_state(survey, session)
    lines = [] if as_json or only_files else list(changes.lines())
    if review and reviewed:
        mark_reviewed(survey, session, review.seen)
    data = {"session": session.id} | changes.as_json() | state.as_json()
    if review:
        data["scope"] = "review"
    report(as_json, data, _summary(survey, session, changes, state))
    if changes.unknown and not as_json:
        warn(changes.unknown_words)
    if lines:
        say("\n".join((line.mark.replace("@", "") if line.mark else "\n") + line.text for line in lines))
