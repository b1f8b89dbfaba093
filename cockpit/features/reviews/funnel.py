"""A review in stages: cheap finders read everything, code checks what they cite, a judge sees the rest."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from typing import Any

from msgspec import Struct, structs

from cockpit.agents.llm.answers import JsonAnswer
from cockpit.agents.llm.caller import Caller, at_once
from cockpit.agents.llm.records import QUOTATION, ModelError, Request
from cockpit.agents.llm.routes import Route
from cockpit.base.files import phrases
from cockpit.features.reviews.funnel_input import MOST, Listing

_CONCERNS = ("wrong logic", "security holes and lost data", "errors and edge cases that are not handled")
_BATCH = 40_000
_AROUND = 3
_FIND = (
    "You look for {} in the quoted files. Each line starts with its number. In a diff, + marks a new line, "
    "and a removed one has no number. Report only real problems. Answer with JSON alone: "
    '{{"findings": [{{"path": "", "line": 1, "quote": "words copied from that line", "problem": ""}}]}}. '
)
_JUDGE = (
    "You judge the quoted findings of a code review. Keep those that are real and worth fixing, the worst "
    'first. Answer with JSON alone: {"keep": [{"number": 1, "severity": "high|medium|low", "why": ""}]}. '
)


class Flaw(Struct):
    path: str = ""
    line: int | str | None = None
    quote: str = ""
    problem: str = ""
    finders: int = 1
    severity: str | None = None
    why: str | None = None


class _Kept(Struct):
    number: int
    severity: str = "medium"
    why: str = ""


class _Judged(Struct):
    keep: list[_Kept]


class FunnelReview(Struct):
    findings: list[Flaw] = []
    stages: list[dict[str, Any]] = []
    failures: list[str] = []
    """What was left unread or unjudged, and why."""

    def passed(self, stage: str, left: list[Flaw], caller: Caller | None = None) -> None:
        calls = caller.made if caller else []
        counts = {"kept": len(left), "dropped": max(0, len(self.findings) - len(left)), "calls": len(calls)}
        self.stages.append({"stage": stage, **counts, "tokens": sum(call.tokens for call in calls)})
        self.findings = left


def _batches(listing: Listing, paths: Sequence[str]) -> Iterator[tuple[list[str], str]]:
    """The files in each, and its text."""
    names, text = list[str](), ""
    for line in (line for path in paths for line in listing[path]):
        if len(text) > _BATCH:
            yield names, text
            names, text = [], ""
        if names[-1:] != [line.path]:
            names.append(line.path)
            text += f"File: {line.path}\n"
        text += f"{'' if line.mark == '-' else line.number}{line.mark} {line.text}\n"
    if text:
        yield names, text


def _careful(caller: Caller) -> list[Route]:
    """The middle tier and above, without falling back on the cheapest model."""
    cheapest, (first, *others) = caller.routes("labour")[0], caller.routes("orchestrator")
    better = (route for route in (*others, *caller.routes("judge")) if not route.same_model(cheapest))
    return list(dict.fromkeys([first, *better]))


def _find(caller: Caller, listing: Listing, failures: list[str]) -> list[Flaw]:
    patterns = [pattern.lower().rstrip("/") for pattern in caller.workspace.config.critical_paths]
    critical = [
        path
        for path in listing
        if any(fnmatch(f"/{path.lower()}/", f"*/{pattern.removeprefix('**/')}/*") for pattern in patterns)
    ]
    work = [
        (caller.routes("labour"), b) for b in _batches(listing, [p for p in listing if p not in critical])
    ]
    work += [(_careful(caller), batch) for batch in _batches(listing, critical)]

    def look(job: tuple[tuple[list[Route], tuple[list[str], str]], str]) -> list[Flaw]:
        (routes, (names, text)), concern = job
        request = Request(_FIND.format(concern) + QUOTATION, (phrases.quotation(text, 2 * MOST),))
        try:
            answer = JsonAnswer(caller.call(routes, request), "findings")
        except ModelError as error:
            failures.append(f"Not read for {concern}: {phrases.shorten(', '.join(names), 200)}. {error}")
            return []
        found = answer.items("findings", Flaw)
        failures.extend(answer.warnings())
        return [Flaw(flaw.path, flaw.line, flaw.quote, flaw.problem) for flaw in found]

    return list(itertools.chain(*at_once(caller, look, list(itertools.product(work, _CONCERNS)))))


def _meant(cited: str, paths: Collection[str]) -> str:
    """A model may cite `src/pay.py` as `./src/pay.py`, `b/src/pay.py` or `pay.py`."""
    name = "/" + cited.strip().replace("\\", "/").removeprefix("./")
    alike = [path for path in paths if name.endswith(f"/{path}") or f"/{path}".endswith(name)]
    return name[1:] if name[1:] in paths or len(alike) != 1 else alike[0]


def _checked(lines: dict[str, dict[int, str]], flaws: list[Flaw]) -> Iterator[Flaw]:
    """The flaws whose quotation begins on the line that they cite."""
    for flaw in flaws:
        path = flaw.path if flaw.path in lines else _meant(flaw.path, lines)
        file, number = lines.get(path, {}), int(flaw.line or 0) if str(flaw.line).isdecimal() else 0
        quote, cited = " ".join(flaw.quote.split()), " ".join(file.get(number, "").split())
        below = (file.get(number + down, "") for down in range(flaw.quote.count("\n") + 1))
        if quote and flaw.problem and 0 <= " ".join(" ".join(below).split()).find(quote) < len(cited):
            yield structs.replace(flaw, path=path, line=number)


def _merged(flaws: list[Flaw]) -> list[Flaw]:
    """One for each line, with every distinct thing that was said of it."""
    by_line: dict[tuple[str, object], list[Flaw]] = {}
    for flaw in flaws:
        by_line.setdefault((flaw.path, flaw.line), []).append(flaw)
    return [
        structs.replace(
            same[0], problem=" / ".join(dict.fromkeys(f.problem for f in same)), finders=len(same)
        )
        for same in by_line.values()
    ]


def _judged(
    caller: Caller, lines: dict[str, dict[int, str]], flaws: list[Flaw], failures: list[str]
) -> list[Flaw]:
    parts = []
    for number, flaw in enumerate(flaws, 1):
        file, line = lines[flaw.path], int(flaw.line or 0)
        near = (f"{n}: {file[n][:300]}" for n in range(line - _AROUND, line + _AROUND + 1) if n in file)
        parts += [f"Finding {number}, {flaw.path}:{line}: {flaw.problem}", *near]
    request = Request(_JUDGE + QUOTATION, (phrases.quotation("\n".join(parts), 2 * MOST),), shape=_Judged)
    answer = JsonAnswer(caller.call("judge", request), "keep")
    kept = {one.number: one for one in answer.items("keep", _Kept)}
    failures.extend(answer.warnings())
    failures.extend(
        f"The judge kept finding {n}, which does not exist." for n in kept if not 0 < n <= len(flaws)
    )
    return [
        structs.replace(flaws[number - 1], severity=one.severity, why=one.why)
        for number, one in kept.items()
        if 0 < number <= len(flaws)
    ]


def funnel(caller: Caller, listing: Listing) -> FunnelReview:
    finders, judge = (replace(caller, purpose=f"review:{part}", made=[]) for part in ("finder", "judge"))
    lines = {
        path: {one.number: one.text for one in file if one.mark != "-"} for path, file in listing.items()
    }
    done = FunnelReview()
    done.passed("find", _find(finders, listing, done.failures), finders)
    done.passed("check", list(_checked(lines, done.findings)))
    done.passed("merge", _merged(done.findings))
    try:
        kept = _judged(judge, lines, done.findings, done.failures) if done.findings else []
        done.passed("judge", kept, judge)
    except ModelError as error:
        done.failures.append(f"The findings were not judged. {error}")
        done.passed("judge", done.findings, judge)
    return done
