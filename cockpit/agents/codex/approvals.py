"""What a thread in Codex's shared server asks of the user, and the answers to it."""

import hashlib
import json
import re
import shlex
import time
from collections.abc import Iterator
from typing import NamedTuple

from cockpit.agents.codex.server import Message, Server, connect, is_waiting, text_input
from cockpit.agents.records import Process
from cockpit.agents.requests import Answer, Asked, OpenRequest, Question, RequestGone, TerminalWasFirst
from cockpit.base.files.phrases import readable, visible

_COMMAND, _PATCH = "item/commandExecution/requestApproval", "item/fileChange/requestApproval"
_QUESTION = "item/tool/requestUserInput"
_BOOKKEEPING = {
    *("threadId", "turnId", "itemId", "approvalId", "startedAtMs", "availableDecisions", "commandActions"),
    *("proposedExecpolicyAmendment", "proposedNetworkPolicyAmendments", "command", "cwd"),
}
_USUAL = {"kind": "command", "environmentId": "local"}
_REPEATED_WITHIN, _ACTS_WITHIN = 0.5, 1.5


class _Waiting(NamedTuple):
    request: OpenRequest
    message: Message


def _others(params: Message) -> list[str]:
    """The request's other fields. Any of them could change what is allowed, so none is left out."""
    return [
        f"# {key}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in params.items()
        if key not in _BOOKKEEPING and value not in (None, _USUAL.get(key))
    ]


def _shell_line(command: str) -> str:
    """The command without the system's own shell around it. Any other program stays in sight."""
    try:
        words = shlex.split(command)
    except ValueError:
        return command
    is_wrapped = len(words) == 3 and re.fullmatch(r"(/usr)?/bin/(ba|z)?sh -l?c", " ".join(words[:2]))
    return words[2] if is_wrapped else command


def _diff(change: Message) -> Iterator[str]:
    kind, lines = change["kind"], change["diff"].removesuffix("\n").split("\n")
    moved = f" and move it to {kind['move_path']}" if kind.get("move_path") else ""
    yield f"@@ {kind['type']} {change['path']}{moved}"
    mark = {"add": "+", "delete": "-"}.get(kind["type"], "")
    yield from (mark + line for line in lines)


def _question(given: Message) -> Question:
    options = given.get("options") or []
    labels, notes = (tuple(readable(option[key]) for option in options) for key in ("label", "description"))
    return Question(readable(given["question"]), labels, notes, several=False)


def describe(message: Message, item: Message, *, remembers: bool) -> tuple[Asked, bool]:
    """Return a request in neutral words, and whether Cockpit can answer it.

    `item` is the call that it is about. `remembers` says whether an "always" would last.
    """
    method, params = message["method"], message["params"]
    if method == _QUESTION:
        questions = tuple(map(_question, params["questions"]))
        text = "\n".join(question.text for question in questions)
        is_secret = any(question.get("isSecret") for question in params["questions"])
        return Asked("question", "request_user_input", "asks", text, text, questions=questions), not is_secret
    if method == _COMMAND and params.get("command"):
        line = visible(_shell_line(params["command"]))
        text = "\n".join([line, *map(visible, _others(params))])
        lasts = remembers and "acceptForSession" in (params.get("availableDecisions") or ())
        rules: tuple[str, ...] = (f"exec_command({line})",) if lasts else ()
        return Asked("permission", "exec_command", "wants to run", line, text, rules=rules), True
    if method == _PATCH and item.get("changes"):
        paths = [visible(change["path"]) for change in item["changes"]]
        diff = [line for change in item["changes"] for line in _diff(change)]
        subject = ", ".join(paths)
        text = "\n".join([subject, *map(visible, [*_others(params), *diff])])
        lasts = remembers and not params.get("grantRoot")
        rules = tuple(f"apply_patch({path})" for path in paths) if lasts else ()
        return Asked("permission", "apply_patch", "wants to edit", subject, text, True, rules=rules), True
    subject, text = str(params.get("message") or params.get("reason") or method), "\n".join(_others(params))
    return Asked("permission", visible(method), "asks for approval", visible(subject), visible(text)), False


def _repeated(server: Server, thread: str) -> list[Message]:
    """The requests that the server repeats just after a thread is joined."""

    def heard() -> list[Message]:
        settled = [m["params"]["requestId"] for m in server.heard if m["method"] == "serverRequest/resolved"]
        requests = (m for m in server.heard if "id" in m and m["id"] not in settled)
        return [message for message in requests if message["params"].get("threadId") == thread]

    deadline = time.monotonic() + _REPEATED_WITHIN
    while is_waiting(server.thread(thread)) and not heard() and time.monotonic() < deadline:
        time.sleep(0.01)
    return heard()


def _waiting(server: Server, process: Process) -> Iterator[_Waiting]:
    for thread in process.askers:
        found = server.thread(thread)
        if not is_waiting(found):
            continue
        items = {item["id"]: item for item in server.join(thread)["items"]}
        for message in _repeated(server, thread):
            params = message["params"]
            # The server forgets an "always" when it unloads a thread, as it soon does with an idle job.
            asked, can = describe(message, items.get(params.get("itemId"), {}), remembers=not process.job)
            key = hashlib.sha256(json.dumps([message, asked.text], sort_keys=True).encode()).hexdigest()[:8]
            since = params.get("startedAtMs", 0) / 1000 or process.since or 0
            folder = visible(params.get("cwd") or found["cwd"])
            yield _Waiting(OpenRequest(key, asked, folder, since, can, thread != process.thread), message)


def open_requests(process: Process) -> list[OpenRequest]:
    with connect(2) as server:
        return [waiting.request for waiting in _waiting(server, process)]


def _result(message: Message, given: Answer) -> Message:
    if message["method"] != _QUESTION:
        return {"decision": {"allow": "accept", "always": "acceptForSession", "deny": "decline"}[given.verb]}
    answers = {}
    for question, chosen in zip(message["params"]["questions"], given.choices, strict=False):
        labels = {readable(option["label"]): option["label"] for option in question.get("options") or ()}
        answers[question["id"]] = {"answers": [labels.get(text, text) for text in chosen]}
    return {"answers": answers}


def is_seen(events: Iterator[Message], message: Message, given: Answer) -> bool:
    """The terminal can still win in the last instant, so what counts is what then becomes of the call."""
    asked, is_resolved = message["params"], False
    for event in events:
        method, params = event.get("method", ""), event.get("params") or {}
        item = params.get("item") or {}
        if method == "serverRequest/resolved" and params["requestId"] == message["id"]:
            is_resolved = True
            if message["method"] == _QUESTION:
                return True
        elif method == "turn/completed" and params["turn"]["id"] == asked["turnId"]:
            if params["turn"]["status"] == "interrupted":
                raise TerminalWasFirst
        elif (method == "item/completed" and item["id"] == asked["itemId"]) or (
            method.endswith("/outputDelta") and params["itemId"] == asked["itemId"]
        ):
            if (item.get("status") == "declined") != (given.verb == "deny"):
                raise TerminalWasFirst
            return True
    # A refusal is reported at once, so a command that is still silent is running.
    return is_resolved and given.verb != "deny"


def answer_request(process: Process, request: str, given: Answer) -> bool:
    with connect() as server:
        message = next((one.message for one in _waiting(server, process) if one.request.id == request), None)
        if message is None:
            raise RequestGone
        if given.message:
            # A refusal carries no words. Sent first, they reach the model along with it.
            turn = {"threadId": message["params"]["threadId"], "expectedTurnId": message["params"]["turnId"]}
            server.call("turn/steer", input=text_input(given.message), **turn)
        server.send({"id": message["id"], "result": _result(message, given)})
        return is_seen(server.listen(_ACTS_WITHIN), message, given)
