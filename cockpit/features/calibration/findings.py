"""What the analyser's model may report, and how much of it is believed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from cockpit.base.search.model import Model
from cockpit.base.search.words import all_words
from cockpit.features.calibration import deliveries, rows, selfmod
from cockpit.features.calibration.duplicates import SAME, alike, may_contradict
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


@dataclass
class Harvest:
    """What came of one pass over a thread."""

    thread: str
    rows: list[Preference] = field(default_factory=list)
    memories: list[Insight] = field(default_factory=list)
    verdicts: list[tuple[Delivery, str]] = field(default_factory=list)
    dropped: list[tuple[str, str]] = field(default_factory=list)
    """Each one's text, and why."""
    left_out: int = 0
    """Turns that did not fit into the envelope."""


def _comparable(text: str) -> str:
    """Models straighten quote marks, rewrap lines and drop emphasis. They may not change a word."""
    return f" {' '.join(all_words(unicodedata.normalize('NFKC', text)))} "


class Sieve:
    def __init__(self, harvest: Harvest, root: str, turns: Sequence[Turn], model: Model | None) -> None:
        self._harvest, self._root, self._model = harvest, root, model
        self._said = [_comparable(turn.text) for turn in turns if turn.who == USER]

    def _fault(self, finding: Observation, *, quoted: bool) -> str:
        quote = _comparable(finding.quote or "")
        if not 0 < len(finding.content.strip()) <= rows.LONGEST:
            return "it is empty or too long"
        if quoted and _HEDGE.search(finding.content):
            return "it is hedged"
        # A scrap such as "from now" is in every thread, and shows nothing.
        is_enough = len(quote.split()) > 2 or (quote.strip() and quote in self._said)
        if quoted and not (is_enough and any(quote in said for said in self._said)):
            return "its quote is not among the user's words"
        return ""

    def _passes(self, finding: Observation, *, quoted: bool) -> bool:
        if fault := self._fault(finding, quoted=quoted):
            self._harvest.dropped.append((finding.content, fault))
        return not fault

    def _duplicate(self, store: Store, finding: Observation, of: str) -> None:
        self._harvest.dropped.append((finding.content, f"it repeats {of}"))
        store.count("calibration_dedup_filtered", self._harvest.thread, of)

    def _near(self, store: Store, content: str) -> list[Preference]:
        """Also rows that were muted, archived or deleted: what the user put away is not learned again."""
        held = store.all(Preference, "state != 'superseded'")
        held = [row for row in held if rows.applies(row, self._root)]
        cosines: dict[int, float] = {}
        if self._model:
            from cockpit.features.calibration.meaning import Embedded

            cosines = Embedded(store, self._model).likeness(content)
        cosines |= alike(content, {row.id: row.content for row in held if row.id not in cosines}, self._model)
        return [row for row in held if cosines.get(row.id, 0) >= SAME]

    def row(self, store: Store, dimension: str, finding: Observation, shown: Sequence[int]) -> None:
        """`shown` are the rows that the model saw, and so can have meant to replace."""
        if not (self._root and self._passes(finding, quoted=True)):
            return None
        old = rows.get(store, finding.replaces) if finding.replaces and finding.replaces in shown else None
        near = self._near(store, finding.content)
        same = [row for row in near if row != old and not may_contradict(row.content, finding.content)]
        same += [row for row in near if rows.same_words(row.content) == rows.same_words(finding.content)]
        same += [row for row in near if row.state == "proposed"]
        if same:
            return self._duplicate(store, finding, f"row {same[0].id}")
        # Whoever works for several clients must not have one's words told to another's threads.
        source, root = ROW_DIMENSIONS[dimension][0], self._root
        # A model's reading replaces a model's reading. Against anything else, the user decides.
        is_guess = old and old.state == "live" and not old.pinned and old.source != "explicit"
        against = [row for row in dict.fromkeys([*near, old]) if row and not (row == old and is_guess)]
        keywords = (
            finding.keywords if isinstance(finding.keywords, str) else ", ".join(finding.keywords or ())
        )
        draft = Preference(
            finding.content,
            source,
            SOURCES[source].confidence,
            keywords=keywords[:500],
            layer="general" if finding.general else "subject",
            root=root,
            state="proposed" if against else "live",
            quote=" ".join((finding.quote or "").split()),
            origin=self._harvest.thread,
            dimension=dimension,
        )
        prompts = [*(finding.phrasings or ()), *(finding.examples or ())]
        new = rows.add(store, draft, prompts, rows.ANALYSER, dimension.replace("_", " "))
        self._harvest.rows.append(new)
        for other in against[:1]:
            says = f"row {new.id} says{f', for {root}' if root else ''}: {new.content}"
            selfmod.surface(store, other, selfmod.CONFLICT, says, new.id)
        if old and not against:
            rows.supersede(store, old, new, rows.ANALYSER)
        return None

    def memory(self, store: Store, dimension: str, finding: Observation) -> None:
        if not (self._root and self._passes(finding, quoted=False)):
            return
        known = [*known_insights(self._root), *(insight.text for insight in self._harvest.memories)]
        if max(alike(finding.content, dict(enumerate(known)), self._model).values(), default=0) >= SAME:
            self._duplicate(store, finding, "an earlier memory")
        else:
            self._harvest.memories.append(Insight(MEMORY_DIMENSIONS[dimension][0], finding.content))

    def verdict(self, store: Store, verdict: Verdict, shown: Sequence[Delivery]) -> None:
        delivery, outcome = (
            next((d for d in shown if d.id == verdict.delivery), None),
            verdict.outcome.lower(),
        )
        if delivery is None or outcome not in OUTCOMES:
            self._harvest.dropped.append((f"delivery {verdict.delivery}: {outcome}", "it was not asked for"))
        elif deliveries.judge(store, delivery, outcome, verdict.evidence or ""):
            self._harvest.verdicts.append((delivery, outcome))
