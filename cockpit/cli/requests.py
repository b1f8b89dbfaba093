"""Seeing what threads ask, answering it, and replying to them."""

import click

from cockpit.agents.requests import Answer
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.known import listed_workspaces
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.cli.common import command, json_option, report, table, workspace
from cockpit.cli.workspaces import Report, all_workspaces_option, for_each
from cockpit.core.requests.listing import WaitingRequest, waiting_requests
from cockpit.core.requests.pasted import waiting_replies
from cockpit.core.requests.queue import KeptReply
from cockpit.core.sessions.survey import Survey

_HERE = "the command line"


def _request_text(request: WaitingRequest, now: float) -> str:
    asked, owner = (
        request.asked,
        f"Session {request.session}" if request.session else f"Thread {request.thread[:8]}",
    )
    lines = [] if asked.questions else asked.text.split("\n")
    for question in asked.questions:
        lines.append(question.text + (" (one or more)" if question.several else ""))
        lines += [
            f"  - {choice}: {note}" for choice, note in zip(question.choices, question.notes, strict=True)
        ]
    notes = [f"--always would allow {', '.join(asked.rules)}"] if asked.rules else []
    if asked.kind == "plan":
        notes = ["--auto goes on in auto mode, and --allow asks before edits."]
    notes = notes if request.answerable else ["It can only be answered in its terminal."]
    opening = f"{request.id}  {owner} {asked.verb}, in {request.folder} ({phrases.span(now - request.since)})"
    return "\n".join([opening, *(f"    │ {line}" for line in lines), *(f"    {note}" for note in notes)])


def _replies_text(replies: list[KeptReply]) -> str:
    return table(
        [[r.id, r.session or r.thread[:8], phrases.shorten(r.text, 50), r.standing] for r in replies]
    )


def _listing(found: Workspace) -> Report:
    survey = Survey(found)
    waiting, replies = waiting_requests(survey), waiting_replies(survey)
    texts = [_request_text(request, survey.now) for request in waiting] or ["No thread is asking anything."]
    if not all(request.answerable for request in waiting):
        from cockpit.core.actions.answer import install_offer

        texts += filter(None, [install_offer(found)])
    data = {"requests": [one.as_json() for one in waiting], "replies": [one.as_json() for one in replies]}
    return data, "\n\n".join([*texts, *([_replies_text(replies)] if replies else [])])


@command("requests")
@all_workspaces_option
@json_option
def requests(as_json: bool) -> None:
    """List what threads are waiting for you to answer, oldest first."""
    data, text = for_each(_listing)
    data.setdefault("requests", []).sort(key=lambda request: request["since"] or "")
    report(as_json, data, text)


def _holder(request: str) -> Workspace:
    """`requests -A` lists those of every workspace, so any of them can be answered from anywhere."""
    here = workspace()
    for root in (here.root, *listed_workspaces().values()):
        found = open_workspace(root) if root.is_dir() else here
        if any(one.id == request for one in waiting_requests(Survey(found))):
            return found
    return here


@command("answer")
@click.argument("request", metavar="ID")
@click.option("--allow", is_flag=True, help="Allow this call, or approve the plan and be asked before edits.")
@click.option("--auto", is_flag=True, help="Approve the plan, and let the thread go on in auto mode.")
@click.option("--always", is_flag=True, help="Allow such calls for the rest of that thread.")
@click.option("--deny", is_flag=True, help="Deny it, or send the plan back.")
@click.option("--message", default="", metavar="TEXT", help="With --deny: what the thread is told.")
@click.option(
    "--choice", "texts", multiple=True, metavar="TEXT", help="A choice or your own words; repeatable."
)
@json_option
def answer(
    request: str,
    allow: bool,
    auto: bool,
    always: bool,
    deny: bool,
    message: str,
    texts: tuple[str, ...],
    as_json: bool,
) -> None:
    """Allow or deny a request, or answer its question."""
    from cockpit.core.actions import answer as answering

    flags = {
        "allow": allow and not (always or auto),
        "auto": auto,
        "always": always,
        "deny": deny,
        "choose": texts,
    }
    verbs = [verb for verb, given in flags.items() if given]
    if len(verbs) != 1 or (message and not deny):
        raise click.UsageError(
            "Give one of --allow, --auto, --always, --deny and --choice. --message goes with --deny."
        )
    found = _holder(request) if listed_workspaces() else workspace()
    answering.insist_on_a_person(found)
    asked = answering.waiting_for(found, request)
    given = Answer(verbs[0], message, answering.shared_out(asked, texts) if texts else ())
    told, seen = answering.answer(found, request, given, _HERE)
    report(as_json, {"id": request, "seen": seen, "rules": list(asked.rules * always), "message": told}, told)


@command("reply")
@click.argument("number", metavar="[N]", required=False)
@click.argument("text", required=False)
@click.option("--edit", nargs=2, metavar="ID TEXT", help="Change a reply that has not been sent.")
@click.option("--cancel", metavar="ID", help="Drop a reply that has not been sent.")
@click.option("--send", "again", metavar="ID", help="Send a reply that was not delivered again.")
@json_option
def reply(
    number: str | None,
    text: str | None,
    edit: tuple[str, str] | None,
    cancel: str | None,
    again: str | None,
    as_json: bool,
) -> None:
    """Send your own words to session N as a prompt. With no text, list the replies that wait."""
    from cockpit.cli.prompter import TerminalPrompter
    from cockpit.core.actions import reply as replying
    from cockpit.core.actions.launch import Launcher

    if sum(given is not None for given in (number, edit, cancel, again)) > 1:
        raise click.UsageError("Give N and TEXT, or one of --edit, --cancel and --send.")
    found, prompter = workspace(), TerminalPrompter(True, as_json)
    if again or (number and text is not None):
        launcher = Launcher(found, prompter)
        done = prompter.run(
            replying.send_again(launcher, again, _HERE)
            if again
            else replying.reply(launcher, number or "", text or "", _HERE)
        )
        if as_json or done.state != "undelivered":
            reason = done.reply.why if done.state == "undelivered" else None
            report(as_json, done.reply.as_json() | {"state": done.state, "reason": reason}, done.message)
        if done.state == "undelivered":
            raise CockpitError(done.message)
        return
    if edit:
        replying.reword(found, *edit)
    elif cancel:
        replying.cancel(found, cancel)
    survey = Survey(found)
    wanted = survey.session(number).id if number else None
    replies = [one for one in waiting_replies(survey) if wanted in (None, one.session)]
    report(
        as_json,
        {"replies": [one.as_json() for one in replies]},
        _replies_text(replies) or "No reply is waiting.",
    )


reply.ignore_unknown_options = True
