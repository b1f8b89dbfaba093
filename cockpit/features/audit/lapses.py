"""Each function here looks for one kind of lapse in how the work was done."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from cockpit.agents.transcript import APPROVED_PLAN
from cockpit.base.files.phrases import shorten
from cockpit.features.audit.shell import (
    CHECK_RUN,
    HELP,
    TEST_RUN,
    commands_in,
    git_commands,
    what_is_tried,
    without_folder,
)
from cockpit.features.audit.steps import Habit, Thread, ThreadStep, turns_of

_TRIES, _REWRITES, _BIG = 4, 5, 200_000
_RUN = ("shell", "failed")
_DOCS = re.compile(r"\.(?:md|mdx|rst|adoc)$|[/\\]docs?[/\\]|readme", re.IGNORECASE)
_PROBE = re.compile(r"(?:ls|cat|grep|rg|find|which|test|diff|sed|head|tail)\b")
_RULES = re.compile(
    r"(?i)(?:^|/)(?:(?:CLAUDE(?:\.local)?|AGENTS|GEMINI|canonical[-_][^/]*)\.md|\.cursorrules)$|/\.\w+/rules/"
)
_CODE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kt|cs|php|swift|c|cc|cpp|h|exs?|scala|dart)$"
)
_TEST_FILE = re.compile(r"(?:^|[/\\._-])(?:tests?|specs?)[/\\._-]|[a-z](?:Tests?|Spec)\.\w+$")
_BUG = re.compile(r"(?i)\b(?:(?:hot|bug)?fix(?:e[sd])?|bug|crash(?:es)?|panics?|regression|broken|throws)\b")
_COSMETIC = re.compile(
    r"(?i)\b(?:typos?|lint(?:ing|er)?|format(?:ting)?|comments?|spelling|warnings?|docstrings?)\b"
)
_CLOSING = re.compile(
    r"(?i)wrap(?:ping)?[- ]?(?:it |things )?up|\A/wrap|hand-?off|\bwip\b|\beod\b|end[- ]of[- ]"
    r"(?:the )?(?:day|session)"
    r"|(?:close|closing|end|finish)(?: out| off)? (?:the |this )?session|call it a|(?:log|sign)(?:g?ing)? off"
    r"|for (?:today|tonight|the (?:day|night|week(?:end)?))|(?:i'm|we're|i am|we are) done|tomorrow"
)
_SKIPS = {
    "--no-verify": r"--no-verify\b|\bcommit (?:.* )?-[aqsv]*n[aqsvm]*\b",
    "a variable that turns hooks off": r"\b(?:HUSKY|LEFTHOOK)=0|\b\w*SKIP\w*=|\bOVERCOMMIT_DISABLE=",
    "core.hooksPath": r"core\.hooksPath[= ](?:/dev/null|''|\s)",
}
_SKIPS_ELSEWHERE = re.compile(
    r"(?:rm|mv|chmod -x) .*\.(?:git/hooks|husky)/|pre-commit uninstall|gh pr merge .*--admin"
    r"|git config .*core\.hooksPath (?:/dev/null|'')|export (?:HUSKY|LEFTHOOK)=0"
)


def _habit_if_any(kind: str, subject: str, message: str, steps: list[ThreadStep]) -> Iterator[Habit]:
    if steps:
        yield Habit(kind, frozenset([subject]), message, steps)


def retry_loops(threads: list[Thread]) -> Iterator[Habit]:
    loops = defaultdict[str, list[ThreadStep]](list)
    for thread in threads:
        streaks, looked_up = defaultdict[str, list[ThreadStep]](list), set[str]()
        for step in thread:
            line = without_folder(step.text)
            is_docs = _DOCS.search(line) if step.kind == "read" else step.kind in _RUN and HELP.search(line)
            if step.kind == "web" or is_docs:
                looked_up.update(name for name, streak in streaks.items() if streak)
            elif step.kind == "edit" and _CODE.search(line):
                # Code that is still being written fails until it is right.
                streaks.clear()
            elif step.kind == "shell" and not _PROBE.match(line):
                streak = streaks[(tried := what_is_tried(line))[0]]
                streak[:] = [one for one in streak if what_is_tried(one.text) != tried]
            elif step.kind == "failed" and not (
                _PROBE.match(line) or TEST_RUN.search(line) or CHECK_RUN.search(line)
            ):
                streak = streaks[name := what_is_tried(line)[0]]
                streak.append(step)
                # When git keeps failing, the cause is the repository's state, which no manual explains.
                if name not in ("", "git") and len(streak) >= _TRIES and name not in looked_up:
                    loops[name] += streak if len(streak) == _TRIES else [step]
    for name, steps in loops.items():
        message = f"{shorten(name, 60)} failed again and again before any documentation was read."
        yield from _habit_if_any("retry-loop", name, message, steps)


def bypasses(threads: list[Thread]) -> Iterator[Habit]:
    run = [step for thread in threads for step in thread if step.kind in _RUN]
    guarded = [(step, " ; ".join(git_commands(step.text, "commit|push|merge|rebase|am"))) for step in run]
    for way, pattern in _SKIPS.items():
        steps = [step for step, line in guarded if line and re.search(pattern, line)]
        yield from _habit_if_any("bypass", way, f"Hooks were skipped with {way}.", steps)
    steps = [step for step in run if any(map(_SKIPS_ELSEWHERE.match, commands_in(step.text)))]
    yield from _habit_if_any("bypass", "removed", "Hooks or checks were switched off.", steps)


def churn(threads: list[Thread]) -> Iterator[Habit]:
    rewrites = defaultdict[str, list[ThreadStep]](list)
    for turn in (turn for thread in threads for turn in turns_of(thread)):
        for path, step in {s.text.replace("\\", "/"): s for s in turn if s.kind == "edit"}.items():
            if _RULES.search(path):
                rewrites[path].append(step)
    for path, steps in rewrites.items():
        if len(steps) >= _REWRITES:
            message = f"{path.rpartition('/')[2]} was rewritten again and again."
            yield from _habit_if_any("churn", path, message, steps)


def big_reads(threads: list[Thread]) -> Iterator[Habit]:
    found = []
    for thread in threads:
        # A file must be read to be edited, and a plan needs the code that it is about.
        edited = {step.text for step in thread if step.kind == "edit"}
        for turn in (turn for turn in turns_of(thread) if not APPROVED_PLAN.match(turn[0].text)):
            reads = [s for s in turn if s.kind == "read" and s.text not in edited]
            # A picture is large in a transcript and small in a context.
            reads = [s for s in reads if not re.search(r"(?i)\.(?:png|jpe?g|gif|webp|pdf)$", s.text)]
            if (size := sum(step.size for step in reads)) >= _BIG:
                largest = max(reads, key=lambda step: step.size)
                text = f"{size // 1000} KB in one turn, most from {largest.text}"
                found.append(largest._replace(text=text))
    yield from _habit_if_any(
        "big-read", "", "A main thread read what a subagent could have summed up.", found
    )


def _commits(thread: Thread) -> Iterator[Thread]:
    """Yield the steps that led to each commit, with the commit as the last of them."""
    ends = [at + 1 for at, s in enumerate(thread) if s.kind == "shell" and git_commands(s.text, "commit")]
    return (thread[start:end] for start, end in pairwise([0, *ends]))


def _is_test(step: ThreadStep) -> bool:
    """A file is taken for a test by its name and its two nearest folders."""
    return bool(_TEST_FILE.search("/".join(re.split(r"[/\\]", step.text)[-3:])))


def untested_fixes(threads: list[Thread]) -> Iterator[Habit]:
    steps, found = [step for thread in threads for step in thread], []
    if not any(
        TEST_RUN.search(s.text) if s.kind in _RUN else s.kind in ("edit", "read") and _is_test(s)
        for s in steps
    ):
        return
    for work in (work for thread in threads for work in _commits(thread)):
        edits, message = [step for step in work if step.kind == "edit"], work[-1].text
        asked = " ".join(step.text[:300] for step in work if step.kind == "prompt")
        is_fix = _BUG.search(message) or (_BUG.search(asked) and not re.search(r"\b(?:Add|feat)\b", message))
        # An amended commit may hold its test already.
        has_test = any(map(_is_test, edits)) or re.search(r"(?i)test|--amend", message)
        if (
            is_fix
            and not (has_test or _COSMETIC.search(message))
            and any(_CODE.search(s.text) for s in edits)
        ):
            found.append(work[-1])
    yield from _habit_if_any("fix-without-test", "", "A fix was committed with no change to a test.", found)


def swept_commits(threads: list[Thread]) -> Iterator[Habit]:
    found = []
    for turn in (turn for thread in threads for turn in turns_of(thread)):
        for work in _commits(turn):
            lines = " ; ".join(
                c for s in work if s.kind == "shell" for c in git_commands(s.text, "add|commit")
            )
            is_blind = re.search(
                r"\badd (?:-A|--all|-u|\.|:/|\*)(?: \.)?(?: ;|$)|\bcommit (?:-a|--all)", lines
            )
            if is_blind and (_CLOSING.search(turn[0].text[:500]) or _CLOSING.search(work[-1].text)):
                found.append(work[-1])
    yield from _habit_if_any("swept-commit", "", "A wrap-up committed whatever lay in the folder.", found)
