"""A recap of a conversation, made to a budget with no model: the user's words, then what the agent found."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cockpit.agents.transcript import USER, Said
from cockpit.base.files import phrases
from cockpit.base.files.secrets import mask
from cockpit.core.sessions.relevance import sounds_like_a_wish
from cockpit.features.handoff.passages import Chooser, Snippet, joined, passages_of

_TYPED = 500
"""A prompt of up to this length is kept whole. A longer one is often pasted."""
_ANSWER = 40
"""A prompt of up to this length may mean nothing without the question before it."""
_QUESTION = 160
_CODE_WORTH = 0.4
_LONGEST_MESSAGE = 100_000
_MOST_READ = 200_000
"""The most characters of each side's words that are weighed, so that a huge thread takes no longer."""
_USER_TITLE = "What the user said, oldest first. Each wish still holds, unless it was met or replaced:"
_AGENT_TITLE = "What the agent said, under the number of the prompt that it answered:"
_FINDING = re.compile(
    r"(?i)\b(?:cause[ds]?|because|the (?:problem|issue|bug|fix|reason)|instead|decided|fail(?:s|ed)"
    r"|doesn't work|didn't|turns out|root|still|remaining|not yet|fixed|created|moved|removed|closed)\b"
    r"|原因|因为|失败|决定"
)
_YES_OR_NO = re.compile(r"(?i)(?:yes|yeah|yep|no|nope|ok|okay|sure|option \w|\d)\b")
_NARRATION = re.compile(r"(?i)(?:\w+[,!.] )?(?:now,? )?(?:let me|let's|i'll|i need to|now )")


class Recap(NamedTuple):
    user: str
    """What the user said, under its title; empty if they said nothing."""
    agent: str
    share: float
    """How much of the conversation it holds, from 0 to 1."""
    lacks_prompts: bool = False

    @property
    def leaves_much_out(self) -> bool:
        return self.lacks_prompts or self.share < 0.2


def _readable(text: str) -> str:
    """The text is masked before its middle is cut out, so that the cut cannot expose part of a secret."""
    if len(text) <= _LONGEST_MESSAGE:
        return mask(text)
    half = _LONGEST_MESSAGE // 2
    return f"{mask(text[: half + 4000])[:half]}\n…\n{mask(text[-half - 4000 :])[-half:]}"


def _within_reach(said: Sequence[Said], order: Sequence[int]) -> Iterator[int]:
    room = _MOST_READ
    for index in order:
        if (size := min(len(said[index].text), _LONGEST_MESSAGE) + 20) <= room:
            room -= size
            yield index


def _question(before: Said) -> str:
    """What the agent last asked or proposed."""
    ending = passages_of(0, mask(before.text[-4000:]))[-3:]
    asked = next((one.text for one in reversed(ending) if re.search("[?？]", one.text)), "")
    return asked if len(asked) <= _QUESTION else f"…{asked[-_QUESTION:]}"


def _prompts(said: Sequence[Said], indexes: Sequence[int]) -> tuple[list[Snippet], list[Snippet]]:
    """The passages that are the user's own words, and those that may be pasted. A repeat is left out.

    `indexes` opens with those of the last prompt and the first.
    """
    own, pasted, seen = [], [], set()
    for index in sorted(indexes, reverse=True):
        text = _readable(said[index].text)
        is_short = len(text) <= _ANSWER and not text.endswith(("?", "？"))
        is_answer = (is_short or _YES_OR_NO.match(text)) and index > 0 and said[index - 1].who != USER
        if is_answer and (question := _question(said[index - 1])):
            text = f"(asked “{question}”) {text}"
        if text in seen:
            continue
        seen.add(text)
        if len(text) <= _TYPED:
            passages = [Snippet(index, 0, text.strip() if "```" in text else " ".join(text.split()))]
        else:
            passages = passages_of(index, text)
        is_first_or_last = index in indexes[:2]
        for passage in passages:
            is_wish = not passage.is_code and sounds_like_a_wish(passage.text)
            is_end = passage in (passages[0], passages[-1]) and not passage.is_code
            if is_end or is_wish:
                passage.worth = (4 if is_wish else 1) * (2 if is_end else 1)
                passage.worth *= 100 if is_end and is_first_or_last else 1
                own.append(passage)
            else:
                passage.worth = _CODE_WORTH if passage.is_code else 0.8
                pasted.append(passage)
    return own, pasted


def _findings(said: Sequence[Said], indexes: Sequence[int], last_prompt: int) -> list[Snippet]:
    found, seen = [], set()
    for index in sorted(indexes, reverse=True):
        is_final = index + 1 == len(said) or said[index + 1].who == USER
        for passage in passages_of(index, _readable(said[index].text)):
            if passage.text in seen:
                continue
            seen.add(passage.text)
            for applies, factor in (
                (is_final, 2),
                (index > last_prompt, 1.5),
                (index + 1 == len(said), 2),
                (passage.is_code, _CODE_WORTH),
                (_FINDING.search(passage.text), 1.5),
                (_NARRATION.match(passage.text), 0.4),
            ):
                if applies:
                    passage.worth *= factor
            found.append(passage)
    return found


def _written(said: Sequence[Said], chosen: Sequence[Snippet]) -> tuple[str, str]:
    """Each prompt has a number, which the agent's answer to it shares."""
    turns = list(itertools.accumulate(int(one.who == USER) for one in said))
    ordered = sorted(chosen, key=lambda passage: (passage.message, passage.place))
    prompts, answers = [], []
    for (turn, who), group in itertools.groupby(ordered, lambda p: (turns[p.message], said[p.message].who)):
        text = joined(list(group))
        if who == USER:
            prompts.append(f"User {turn}: " + phrases.clean(text).replace("\n", "\n  "))
        else:
            answers.append(phrases.quotation(f"{who} {turn}: {text}", 2 * len(text) + 50))
    return "\n".join(prompts), "\n".join(answers)


def recap(said: Sequence[Said], room: int) -> Recap:
    """`said` is oldest first, and the two texts together are at most `room` characters long."""
    newest = range(len(said) - 1, -1, -1)
    typed = [index for index in newest if said[index].who == USER]
    answers = [index for index in newest if said[index].who != USER]
    last_prompt = typed[0] if typed else -1
    by_length = sorted(typed[1:-1], key=lambda index: len(said[index].text) > _TYPED)
    read = list(_within_reach(said, list(dict.fromkeys([*typed[:1], *typed[-1:], *by_length]))))
    answers.sort(key=lambda index: index < last_prompt and said[index + 1].who != USER)
    own, pasted = _prompts(said, read)
    heard = list(_within_reach(said, answers))
    found = _findings(said, heard, last_prompt)

    chooser, room = Chooser([*own, *pasted, *found]), room - len(_USER_TITLE + _AGENT_TITLE) - 4
    share = max(room // 2, room - sum(len(passage.text) + 12 for passage in found))
    spent = share - chooser.choose(own, share, 10)
    chooser.choose([*own, *pasted, *found], room - spent, 4)
    chosen = chooser.trimmed(lambda some: sum(map(len, _written(said, some))), room)
    user, agent = _written(said, chosen)

    unread = sum(len(said[index].text) for index in {*typed, *answers} - {*read, *heard})
    whole = unread + sum(len(passage.text) for passage in (*own, *pasted, *found))
    kept = sum(len(passage.text) for passage in chosen)
    lacks = len(read) < len(typed) or bool({one for one in own if one.worth > 1} - set(chosen))
    return Recap(
        user and f"{_USER_TITLE}\n{user}",
        agent and f"{_AGENT_TITLE}\n{agent}",
        kept / whole if whole else 1,
        lacks,
    )
