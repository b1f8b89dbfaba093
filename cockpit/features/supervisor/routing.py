"""Routing judges by its words which session a piece of work belongs to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cockpit.base.files.dates import DAY, short
from cockpit.base.files.phrases import shorten
from cockpit.base.search.ranking import rank_each
from cockpit.base.search.words import STOP_WORDS, all_words
from cockpit.core.actions.findings import Finding
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.features.supervisor import remedies

_RECENT = 3 * DAY
# Every bank entry has the words of its template.
_COMMON_WORDS = STOP_WORDS | {
    "done",
    "decisions",
    "open",
    "loops",
    "files",
    "touched",
    "next",
    "action",
    "added",
}


@dataclass(frozen=True, slots=True)
class RouteMatch:
    session: Session
    score: float
    reason: str


def _purpose(session: Session) -> str:
    return f"{session.name}. {session.domain}"


def _notes(session: Session) -> str:
    pending = (line for excerpt in session.pending for line in excerpt.lines)
    return "\n".join(
        (session.objective, session.pointer, *pending, *(e.summary for e in session.banks[-10:]))
    )


def route(sessions: Sequence[Session], text: str) -> list[RouteMatch]:
    """Return the active sessions that share words with `text`, best first."""
    active = [session for session in sessions if not session.ended and not session.unreadable]
    (matches,) = rank_each([text], {session: (_purpose(session), _notes(session)) for session in active})
    (declared,) = rank_each([text], {session: _purpose(session) for session in active})
    in_purpose = {match.key: match.words for match in declared}
    routes = []
    for match in matches:
        own = in_purpose.get(match.key, ())
        places = (
            ("its name or domain", own),
            ("its notes", [word for word in match.words if word not in own]),
        )
        reason = "; ".join(f"{', '.join(found)} in {place}" for place, found in places if found)
        routes.append(RouteMatch(match.key, match.score, reason))
    return routes


def better_homes(
    sessions: Sequence[Session], work: Sequence[tuple[Session, str]]
) -> list[tuple[Session, tuple[str, ...]] | None]:
    """For each piece of work, return a session whose domain fits it clearly better, and the shared words."""
    texts, stated = [text for _, text in work], [s for s in sessions if s.domain and not s.ended]
    by_purpose = rank_each(texts, {session: _purpose(session) for session in stated})
    # A session's own objective counts for it, and never for a rival.
    by_objective = rank_each(
        texts, {session: f"{_purpose(session)} {session.objective}" for session in stated}
    )
    homes: list[tuple[Session, tuple[str, ...]] | None] = []
    for (own, _), rivals, wider in zip(work, by_purpose, by_objective, strict=True):
        ours = next((match.score for match in wider if match.key is own), 0)
        best = next((match for match in rivals if match.key.id != own.id), None)
        # One shared word is chance: "delivery" belongs as much to a complaint as to a courier.
        if best and len(best.words) > 1 and best.score > 2 * ours:
            homes.append((best.key, best.words))
        else:
            homes.append(None)
    return homes


def _recent_work(survey: Survey, session: Session) -> dict[str, str]:
    since = survey.now - _RECENT
    work = {
        e.summary: f"Bank of {short(e.when.ts)}" for e in session.banks[-5:] if e.when and e.when.ts > since
    }
    thread = survey.current(session) or ""
    if survey.threads.active_since(thread, since):
        begun = survey.filing.binding(thread).joined
        turns = survey.threads.conversation(thread, since=max(since, begun), prompts=10)
        work |= {shorten(t.text, 300): f"Prompt of {short(t.ts)}" for t in turns if t.who == "You"}
    return work


def drift(survey: Survey) -> Iterator[Finding]:
    """Find recent work that fits another session better. Only a session with a domain can drift."""
    recent = {s: _recent_work(survey, s) for s in survey.sessions if s.domain and not s.ended}
    work = [(session, text) for session, texts in recent.items() for text in texts]
    strays: dict[tuple[Session, Session], dict[str, str]] = {}
    for (session, text), home in zip(work, better_homes(survey.sessions, work), strict=True):
        if home:
            line = f"{recent[session][text]}: “{text}” ({', '.join(home[1])})"
            strays.setdefault((session, home[0]), {})[text] = line
    for (session, other), lines in strays.items():
        evidence = list(lines.values())
        message = f"Recent work in {session.label} fits {other.label} better."
        if session.refuses_outside_domain:
            message += " It is set to refuse such work."
        yield Finding(
            "drift",
            message,
            f"Hand it to session {other.id}, or widen the domain of {session.id}.",
            evidence=(*evidence, f"The domain of {other.id}: {other.domain}"),
            remedies=(remedies.handing_over(list(lines)[-1], other),),
            headline=f"{session.id} did work that fits {other.id}",
            sessions=(session.id, other.id),
            subject=evidence[-1],
        )


def suggested_domains(sessions: Sequence[Session]) -> Iterator[Finding]:
    """Suggest a domain for each session with none, from the words that the others mostly do not use."""
    counts = {
        session: Counter(
            word
            for word in all_words(f"{session.name} {session.name} {_notes(session)}")
            if len(word) > 2 and word.isalpha() and word not in _COMMON_WORDS
        )
        for session in sessions
        if not session.ended and not session.unreadable
    }
    spread = Counter(word for words in counts.values() for word in words)
    for session, words in counts.items():
        if not session.domain and len(words) >= 3:
            domain = ", ".join(sorted(words, key=lambda word: -words[word] / spread[word])[:6])
            yield Finding(
                "domain",
                f"{session.label} has no domain, so drift cannot be seen.",
                f"Set domain: {domain}",
                evidence=(f"The words that set its notes apart: {domain}.",),
                remedies=(remedies.setting_domain(session, domain),),
                level="note",
                sessions=(session.id,),
            )
