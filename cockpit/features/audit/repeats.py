"""This module finds the prompts and shell commands that keep being written afresh."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile

from cockpit.agents.transcript import APPROVED_PLAN
from cockpit.base.files.phrases import shorten
from cockpit.base.search.words import STOP_WORDS, all_words
from cockpit.core.actions.findings import likeness
from cockpit.features.audit.shell import is_everyday, target_of, without_folder
from cockpit.features.audit.steps import Habit, Thread, ThreadStep

_RECENT = 30
"""A word leads only to this many groups, which keeps the time linear."""
_NOT_INSTRUCTIONS = re.compile(r"Traceback \(most|\n\s+at |\A\s*[<{\[]|\AThis session is being continued")
_PASTED = re.compile(r"(?s)```.*?(?:```|\Z)")
_FROM_A_PROGRAM = re.compile(
    r"(?i)\A[^\w\n\"'(*-]*(?:\[?\d[\d:./T-]{4,}|(?:error|warn(?:ing)?|fatal|fail|panic|usage)\b ?[:\]])"
    r"|\A\s*(?:[$➜❯⏺⎿✓✗] |---|===)|stopped by hook|\S+:\d+:"
)


def _groups(
    items: Iterable[tuple[frozenset[str], ThreadStep]], least: float
) -> Iterator[tuple[frozenset[str], list[ThreadStep]]]:
    """Yield each group of similar steps, with the words that most of its members have."""
    groups, holding = list[list[tuple[frozenset[str], ThreadStep]]](), defaultdict[str, list[int]](list)
    for words, step in sorted(items, key=lambda item: item[1]):
        near = Counter(number for word in sorted(words) for number in holding[word][-_RECENT:])
        scores = {n: max(likeness(words, one) for one, _ in groups[n][:3]) for n, _ in near.most_common(5)}
        if scores and scores[best := max(scores, key=scores.__getitem__)] >= least:
            groups[best].append((words, step))
        else:
            for word in words:
                holding[word].append(len(groups))
            groups.append([(words, step)])
    for group in (group for group in groups if len(group) >= 3):
        counts = Counter(word for words, _ in group for word in words)
        yield frozenset(w for w, n in counts.items() if n > len(group) / 2), [step for _, step in group]


def _typed_part(prompt: str) -> str:
    """Return the words that the user wrote, which end where a paste of a program's output begins."""
    if APPROVED_PLAN.match(prompt) or _NOT_INSTRUCTIONS.search(prompt):
        return ""
    lines = _PASTED.sub("", prompt).splitlines()
    return " ".join(takewhile(lambda line: not _FROM_A_PROGRAM.search(line), lines))


def _stems(prompt: str) -> frozenset[str]:
    """A link, a path or a branch counts as one word, or naming it twice would pass for an instruction."""
    text = re.sub(r"[^\s/]*/\S+", "place", _typed_part(prompt[:3000]))
    words = (word for word in all_words(text) if word not in STOP_WORDS and not word.isdecimal())
    return frozenset(word.removesuffix("s")[:5] for word in words)


def repeated_prompts(threads: list[Thread]) -> Iterator[Habit]:
    asked = ((_stems(step.text), step) for thread in threads for step in thread if step.kind == "prompt")
    for common, steps in _groups(((words, step) for words, step in asked if len(words) >= 7), 0.5):
        if len({step.thread for step in steps}) >= 3 and len(common) >= 6:
            message = f"You keep giving the same instructions: “{shorten(steps[-1].text, 100)}”"
            yield Habit("repeated-prompt", common, message, steps)


def _is_rebuilt(steps: list[ThreadStep]) -> bool:
    return len(steps) >= 4 and len({s.text for s in steps}) >= 3 and len({s.thread for s in steps}) >= 2


def repeated_commands(threads: list[Thread]) -> Iterator[Habit]:
    """Yield one habit for each program, since the many ways of asking it the same thing need one script."""
    # The index holds only the two ends of a longer line.
    whole = (s for thread in threads for s in thread if s.kind == "shell" and len(s.text) < 600)
    run = ((without_folder(step.text), step) for step in whole)
    long = ((line, step) for line, step in run if len(line) >= 60 and not is_everyday(line))
    parts = ((frozenset(re.findall(r"-*[^\W\d_]+", line)), step) for line, step in long)
    forms = defaultdict[str, list[tuple[frozenset[str], list[ThreadStep]]]](list)
    for common, steps in _groups(parts, 0.65):
        if _is_rebuilt(steps):
            forms[target_of(steps[-1].text)].append((common, steps))
    for groups in forms.values():
        common, steps = max(groups, key=lambda group: len(group[1]))
        message = f"A long command keeps being rebuilt: {shorten(without_folder(steps[-1].text), 100)}"
        if others := sum(len(group) for _, group in groups) - len(steps):
            message += f" ({others} more commands ask the same program in other ways)"
        yield Habit("repeated-command", common, message, steps)
