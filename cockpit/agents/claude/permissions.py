"""Claude Code's permission requests in neutral words, and an answer as its hook must print it."""

import difflib
import json
import re
from collections.abc import Iterator
from typing import Any

from cockpit.agents.claude.tools import SHELL_TOOLS
from cockpit.agents.requests import Answer, Asked, Question
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.markdown import first_line
from cockpit.base.files.phrases import readable, visible

_DENIED = "The user denied this in Cockpit."
# Claude Code suggests no rule for these, only a mode that would allow every edit.
_MILD = re.compile(r"(touch|mkdir) [\w ./-]+")
# No rule covers a hidden file or folder such as .git or .bashrc. Worktrees lie in one, and are exempt.
_HIDDEN = re.compile(r"(?:^|[\s/='\"])\.(?!claude/worktrees/)\w")
# No rule for a command lets it write through `>`, or to a path that may lie outside the thread's folder.
_BEYOND_A_RULE = re.compile(r"[*\n>$`;&|]|\.\.|(?:^|[\s='\"])[/~]")
NO_AUTO_MODE = {"type": "noAutoMode"}
"""The hook adds this to a plan's suggestions, since Claude Code lets a hook set a mode that is turned off."""
Given = dict[str, Any]


def _objects(value: object) -> list[Given]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _rules(tool: str, given: Given, suggestions: object) -> list[Given]:
    """Claude Code's own suggestion, but never a mode or a folder. Failing that, as narrow a rule as works."""
    offered = (
        s for s in _objects(suggestions) if (s.get("type"), s.get("behavior")) == ("addRules", "allow")
    )
    if rules := [rule for suggestion in offered for rule in _objects(suggestion.get("rules"))]:
        return rules
    command, path = str(given.get("command", "")), str(given.get("file_path", ""))
    # If not even a mode is suggested, an `ask` rule or a safety check is asking, and would ask again.
    if not any(s.get("type") == "setMode" for s in _objects(suggestions)) or _HIDDEN.search(command or path):
        return []
    if tool in SHELL_TOOLS and command and not _BEYOND_A_RULE.search(command):
        mild = _MILD.fullmatch(command)
        return [{"toolName": tool, "ruleContent": f"{mild[1]} *" if mild else command}]
    if tool in ("Write", "Edit") and re.fullmatch(r"/[^*?\[\]{}\\\n]+", path):
        return [{"toolName": "Edit", "ruleContent": f"/{path}"}]
    return []


def _rule_words(rule: Given) -> str:
    return visible(
        f"{rule.get('toolName')}" + (f"({rule['ruleContent']})" if rule.get("ruleContent") else "")
    )


def diff_lines(given: Given) -> Iterator[str]:
    for edit in _objects(given.get("edits")) or [given]:
        old = str(edit.get("old_string", ""))
        new = str(edit.get("new_string", edit.get("content", edit.get("new_source", ""))))
        before, after = old.split("\n") if old else [], new.split("\n") if new else []
        if not old and new.endswith("\n"):
            # A file's last line end begins no further line.
            after.pop()
        if edit.get("replace_all"):
            yield "@@ every occurrence"
        else:
            yield ("@@ the whole file" if "content" in edit else "@@")
        for verb, a, b, c, d in difflib.SequenceMatcher(None, before, after).get_opcodes():
            yield from (f"{' ' if verb == 'equal' else '-'}{line}" for line in before[a:b])
            yield from (f"+{line}" for line in after[c:d] if verb != "equal")


def _others(given: Given, shown: tuple[str, ...]) -> list[str]:
    """The call's other arguments. Any of them could change what it does, so none is left out."""
    rest = {key: value for key, value in given.items() if key not in shown}
    return [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in rest.items()]


def _question(given: Given) -> Question:
    options = _objects(given.get("options"))
    labels, notes = (
        tuple(readable(str(o.get(key, ""))) for o in options) for key in ("label", "description")
    )
    return Question(readable(str(given.get("question", ""))), labels, notes, bool(given.get("multiSelect")))


def describe(tool: str, given: Given, suggestions: object = None) -> Asked:
    if tool == "AskUserQuestion" and (questions := tuple(map(_question, _objects(given.get("questions"))))):
        text = "\n".join(question.text for question in questions)
        return Asked("question", tool, "asks", text, text, questions=questions)
    if tool == "ExitPlanMode":
        plan = readable(str(given.get("plan") or "The plan is in its terminal."))
        return Asked("plan", tool, "has a plan", first_line(plan), plan)
    path = given.get("file_path") or given.get("notebook_path")
    is_diff = bool(path) and not given.keys().isdisjoint(("content", "new_string", "edits", "new_source"))
    if tool in SHELL_TOOLS:
        verb, subject = "wants to run", str(given.get("command", ""))
        lines = [subject, *(f"# {line}" for line in _others(given, ("command", "description")))]
    elif is_diff:
        verb, subject = "wants to write" if "content" in given else "wants to edit", str(path)
        shown = ("file_path", "notebook_path", "content", "old_string", "new_string", "edits", "new_source")
        lines = [subject, *_others(given, (*shown, "replace_all")), *diff_lines(given)]
    else:
        verb, lines = f"wants to use {tool}", _others(given, ())
        subject = str(path or given.get("url") or ", ".join(lines))
    rules = tuple(map(_rule_words, _rules(tool, given, suggestions)))
    text = visible("\n".join(lines))
    return Asked("permission", visible(tool), visible(verb), visible(subject), text, is_diff, rules=rules)


def decision_for(answer: Answer, tool: str, given: Given, suggestions: object) -> Given:
    if answer.verb == "deny":
        return {"behavior": "deny", "message": answer.message or _DENIED}
    allow: Given = {"behavior": "allow"}
    if answer.verb == "choose":
        answers = {}
        for question, chosen in zip(_objects(given.get("questions")), answer.choices, strict=True):
            labels = {
                readable(str(o.get("label"))): str(o.get("label")) for o in _objects(question.get("options"))
            }
            answers[str(question.get("question"))] = ", ".join(labels.get(text, text) for text in chosen)
        return allow | {"updatedInput": given | {"answers": answers}}
    if tool == "ExitPlanMode":
        if answer.verb == "auto" and NO_AUTO_MODE in _objects(suggestions):
            raise CockpitError("Claude Code's settings turn auto mode off. Approve it to ask before edits.")
        # A bare allow is ignored here. In the default mode the thread asks before each edit.
        name = "auto" if answer.verb == "auto" else "default"
        mode = {"type": "setMode", "mode": name, "destination": "session"}
        return allow | {"updatedInput": {}, "updatedPermissions": [mode]}
    if answer.verb == "always":
        rules = {"type": "addRules", "rules": _rules(tool, given, suggestions), "behavior": "allow"}
        return allow | {"updatedPermissions": [rules | {"destination": "session"}]}
    return allow


def took_effect(decision: Given, refusal: str | None, answers: object) -> bool:
    """Whether what became of a call is what this decision asked for."""
    if decision["behavior"] == "deny":
        return refusal is not None and decision["message"].strip() in refusal
    wanted = decision.get("updatedInput", {}).get("answers")
    return refusal is None and (wanted is None or answers in (None, wanted))
