"""This module says what the analyser's model may report, and decides how much of it is believed."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from cockpit.base.search.model import Model
from cockpit.base.search.words import STOP_WORDS, all_words
from cockpit.features.calibration import deliveries, rows, selfmod
from cockpit.features.calibration.records import OUTCOMES, SOURCES, Delivery, Preference
from cockpit.features.calibration.store import Store
from cockpit.features.calibration.turns import USER, Turn
from cockpit.features.memory.insights import Insight, known_insights

ROW_DIMENSIONS = {
    "instructions": ("explicit", "standing wishes that the user stated, meant to outlast this task"),
    "corrections": ("correction", "how the user put the assistant's way of working right"),
    "tool_redirects": ("correction", "tools or methods that the user steered towards or away from"),
    "misunderstandings": ("correction", "what the user means by something that was first misread"),
    "approaches": ("meta-assessment", "ways of working that the user welcomed or rejected"),
    "drift": ("meta-assessment", "habits that the assistant slid back into after being told"),
    "observations": ("observation", "the user's expertise, vocabulary and preferred depth"),
}
MEMORY_DIMENSIONS = {
    "arc": ("arc", "what the thread set out to do and where it ended"),
    "decisions": ("decision", "what was decided, with the alternatives that lost and why"),
    "tool_pitfalls": ("pitfall", "tools or commands that failed, and what worked instead"),
    "loose_ends": ("loose end", "what was promised or begun and not finished"),
    "unverified": ("unverified", "claims that the assistant made without checking them"),
}
VERDICTS = "row_effectiveness"

_HEDGE = re.compile(
    r"\b(?:may or may not|might or might not|possibly|perhaps|maybe|probably|presumably|apparently"
    r"|(?:unclear|not clear|uncertain) (?:if|whether)"
    r"|(?:may|might|seems? to|appears? to) (?:prefer|want|like|dislike|favou?r|value|know|be an?))\b",
    re.IGNORECASE,
)


class Observation(msgspec.Struct):
    content: str
    quote: str | None = None
    keywords: list[str] | str | None = None
    phrasings: list[str] | None = None
    examples: list[str] | None = None
    general: bool | None = None
    replaces: int | None = None


class Verdict(msgspec.Struct):
    delivery: int
    outcome: str
    evidence: str | None = None


_SAME = 0.85
_SHORTLIST = 30
_NEGATION = re.compile(r"\b(?:not|never|no|avoid|stop|without|\w+n['’]t)\b", re.IGNORECASE)
_CONTRAST = re.compile(r"\b(?:instead|over|than|to|before|after)\b", re.IGNORECASE)


def _word_cosine(first: set[str], second: set[str]) -> float:
    return len(first & second) / math.sqrt(len(first) * len(second)) if first and second else 0


def _words(text: str) -> set[str]:
    return set(all_words(text)) - STOP_WORDS or {text}


def _cosines(text: str, others: Mapping[int, str], model: Model | None) -> dict[int, float]:
    """Return the text's cosine with each of the likeliest others, by embeddings or else by shared words."""
    words = _words(text)
    cosines = {key: _word_cosine(words, _words(other)) for key, other in others.items()}
    if model is None:
        return cosines
    from cockpit.features.calibration.meaning import cosines_with

    keys = sorted(cosines, key=lambda key: -cosines[key])[:_SHORTLIST]
    return dict(zip(keys, cosines_with(model, text, [others[key] for key in keys]), strict=True))


def _may_contradict(first: str, second: str) -> bool:
    """ "Always squash" and "Never squash" are as close as two wordings of one wish."""
    if bool(_NEGATION.search(first)) != bool(_NEGATION.search(second)):
        return True
    ours, theirs = ([word for word in all_words(text) if word not in STOP_WORDS] for text in (first, second))
    # So are "tabs, not spaces" and "spaces, not tabs".
    return (
        bool(_NEGATION.search(first) or _CONTRAST.search(first))
        and ours != theirs
        and set(ours) == set(theirs)
    )


@dataclass
class ThreadAnalysis:
    """An analysis is what came of one pass over a thread."""

    thread: str
    rows: list[Preference] = field(default_factory=list)
    memories: list[Insight] = field(default_factory=list)
    verdicts: list[tuple[Delivery, str]] = field(default_factory=list)
    dropped: list[tuple[str, str]] = field(default_factory=list)
    """This holds the text of each item that was dropped, and the reason."""
    left_out: int = 0
    """This many turns were too much to send."""


def _comparable(text: str) -> str:
    """Models straighten quote marks, rewrap lines and drop emphasis. They may not change a word."""
    return f" {' '.join(all_words(unicodedata.normalize('NFKC', text)))} "


class ObservationFilter:
    def __init__(
        self, analysis: ThreadAnalysis, root: str, turns: Sequence[Turn], model: Model | None
    ) -> None:
        self._analysis, self._root, self._model = analysis, root, model
        self._said = [_comparable(turn.text) for turn in turns if turn.who == USER]

    def _fault(self, observation: Observation, *, quoted: bool) -> str:
        quote = _comparable(observation.quote or "")
        if not 0 < len(observation.content.strip()) <= rows.LONGEST:
            return "it is empty or too long"
        if quoted and _HEDGE.search(observation.content):
            return "it is hedged"
        # A scrap such as "from now" is in every thread, and shows nothing.
        is_enough = len(quote.split()) > 2 or (quote.strip() and quote in self._said)
        if quoted and not (is_enough and any(quote in said for said in self._said)):
            return "its quote is not among the user's words"
        return ""

    def _passes(self, observation: Observation, *, quoted: bool) -> bool:
        if fault := self._fault(observation, quoted=quoted):
            self._analysis.dropped.append((observation.content, fault))
        return not fault

    def _duplicate(self, store: Store, observation: Observation, of: str) -> None:
        self._analysis.dropped.append((observation.content, f"it repeats {of}"))
        store.count("calibration_dedup_filtered", self._analysis.thread, of)

    def _near(self, store: Store, content: str) -> list[Preference]:
        """Return similar rows, even muted, archived or deleted ones: what the user put away is not learned
        again.
        """
        held = store.all(Preference, "state != 'superseded'")
        held = [row for row in held if rows.applies(row, self._root)]
        cosines: dict[int, float] = {}
        if self._model:
            from cockpit.features.calibration.meaning import Embedded

            cosines = Embedded(store, self._model).likeness(content)
        cosines |= _cosines(
            content, {row.id: row.content for row in held if row.id not in cosines}, self._model
        )
        return [row for row in held if cosines.get(row.id, 0) >= _SAME]

    def row(self, store: Store, dimension: str, observation: Observation, shown: Sequence[int]) -> None:
        """`shown` are the rows that the model saw, and so can have meant to replace."""
        if not (self._root and self._passes(observation, quoted=True)):
            return None
        old = (
            rows.get(store, observation.replaces)
            if observation.replaces and observation.replaces in shown
            else None
        )
        near = self._near(store, observation.content)
        same = [row for row in near if row != old and not _may_contradict(row.content, observation.content)]
        same += [row for row in near if rows.same_words(row.content) == rows.same_words(observation.content)]
        same += [row for row in near if row.state == "proposed"]
        if same:
            return self._duplicate(store, observation, f"row {same[0].id}")
        # Whoever works for several clients must not have one's words told to another's threads.
        source, root = ROW_DIMENSIONS[dimension][0], self._root
        # A model's reading replaces a model's reading. Against anything else, the user decides.
        is_guess = old and old.state == "live" and not old.pinned and old.source != "explicit"
        against = [row for row in dict.fromkeys([*near, old]) if row and not (row == old and is_guess)]
        keywords = (
            observation.keywords
            if isinstance(observation.keywords, str)
            else ", ".join(observation.keywords or ())
        )
        draft = Preference(
            observation.content,
            source,
            SOURCES[source].confidence,
            keywords=keywords[:500],
            layer="general" if observation.general else "subject",
            root=root,
            state="proposed" if against else "live",
            quote=" ".join((observation.quote or "").split()),
            origin=self._analysis.thread,
            dimension=dimension,
        )
        prompts = [*(observation.phrasings or ()), *(observation.examples or ())]
        new = rows.add(store, draft, prompts, rows.ANALYSER, dimension.replace("_", " "))
        self._analysis.rows.append(new)
        for other in against[:1]:
            says = f"row {new.id} says{f', for {root}' if root else ''}: {new.content}"
            selfmod.surface(store, other, selfmod.CONFLICT, says, new.id)
        if old and not against:
            rows.supersede(store, old, new, rows.ANALYSER)
        return None

    def memory(self, store: Store, dimension: str, observation: Observation) -> None:
        if not (self._root and self._passes(observation, quoted=False)):
            return
        known = [*known_insights(self._root), *(insight.text for insight in self._analysis.memories)]
        if (
            max(_cosines(observation.content, dict(enumerate(known)), self._model).values(), default=0)
            >= _SAME
        ):
            self._duplicate(store, observation, "an earlier memory")
        else:
            self._analysis.memories.append(Insight(MEMORY_DIMENSIONS[dimension][0], observation.content))

    def verdict(self, store: Store, verdict: Verdict, shown: Sequence[Delivery]) -> None:
        delivery, outcome = (
            next((d for d in shown if d.id == verdict.delivery), None),
            verdict.outcome.lower(),
        )
        if delivery is None or outcome not in OUTCOMES:
            self._analysis.dropped.append((f"delivery {verdict.delivery}: {outcome}", "it was not asked for"))
        elif deliveries.judge(store, delivery, outcome, verdict.evidence or ""):
            self._analysis.verdicts.append((delivery, outcome))
