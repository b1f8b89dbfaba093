"""This module finds the prompts and shell commands that keep being written afresh."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from cockpit.base.files.phrases import shorten
from cockpit.base.search.words import STOP_WORDS, all_words
from cockpit.features.audit.shell import is_everyday, without_folder
from cockpit.features.audit.steps import Habit, Thread, ThreadStep

_RECENT = 30
"""A word leads only to this many groups, which keeps the time linear."""
_NOT_INSTRUCTIONS = re.compile(r"Traceback \(most|\n\s+at |\A\s*[<{\[]|\AThis session is being continued")


def _likeness(one: frozenset[object], other: frozenset[object]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _groups(
    items: Iterable[tuple[frozenset[str], ThreadStep]], least: float
) -> Iterator[tuple[frozenset[str], list[ThreadStep]]]:
    """Yield each group of similar steps, with the words that most of its members have."""
    groups, holding = list[list[tuple[frozenset[str], ThreadStep]]](), defaultdict[str, list[int]](list)
    for words, step in sorted(items, key=lambda item: item[1]):
        near = Counter(number for word in sorted(words) for number in holding[word][-_RECENT:])
        scores = {n: max(_likeness(words, one) for one, _ in groups[n][:3]) for n, _ in near.most_common(5)}
        if scores and scores[best := max(scores, key=scores.__getitem__)] >= least:
            groups[best].append((words, step))
        else:
            for word in words:
                holding[word].append(len(groups))
            groups.append([(words, step)])
    for group in (group for group in groups if len(group) >= 3):
        counts = Counter(word for words, _ in group for word in words)
        yield frozenset(w for w, n in counts.items() if n > len(group) / 2), [step for _, step in group]


def _stems(text: str) -> frozenset[str]:
    words = (word for word in all_words(text[:3000]) if word not in STOP_WORDS and not word.isdecimal())
    return frozenset(word.removesuffix("s")[:5] for word in words)


def repeated_prompts(threads: list[Thread]) -> Iterator[Habit]:
    typed = (s for thread in threads for s in thread if s.kind == "prompt")
    asked = ((_stems(step.text), step) for step in typed if not _NOT_INSTRUCTIONS.search(step.text[:3000]))
    for common, steps in _groups(((words, step) for words, step in asked if len(words) >= 7), 0.5):
        if len({step.thread for step in steps}) >= 3 and len(common) >= 6:
            message = f"You keep giving the same instructions: “{shorten(steps[-1].text, 100)}”"
            yield Habit("repeated-prompt", common, message, steps)


def repeated_commands(threads: list[Thread]) -> Iterator[Habit]:
    # The index holds only the two ends of a longer line.
    whole = (s for thread in threads for s in thread if s.kind == "shell" and len(s.text) < 600)
    run = ((without_folder(step.text), step) for step in whole)
    long = ((line, step) for line, step in run if len(line) >= 60 and not is_everyday(line))
    parts = ((frozenset(re.findall(r"-*[^\W\d_]+", line)), step) for line, step in long)
    for common, steps in _groups(parts, 0.65):
        if (
            len(steps) >= 4
            and len({step.text for step in steps}) >= 3
            and len({s.thread for s in steps}) >= 2
        ):
            message = f"A long command keeps being rebuilt: {shorten(without_folder(steps[-1].text), 100)}"
            yield Habit("repeated-command", common, message, steps)
