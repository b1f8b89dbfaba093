"""Just enough markdown structure to find and edit sections by line, which a full parser is too slow for."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\u3000\xa0]+(.*))?$")
_FENCE = re.compile(r"\s*(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,})")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *$")
_CONFLICT_MARKER = re.compile(r"(?:<{7,}|>{7,})(?: |$)")
_LINK = re.compile(r"(?<!\[)\[([^\[\]]+)\]\([^()\s]+\)")
_LEAD = re.compile(r"^\s*(?:>\s*)*(?:#{1,6}\s+|[-*+]\s+|\d{1,3}[.)]\s+)?")


class Heading(NamedTuple):
    line: int
    level: int
    title: str


class Section(NamedTuple):
    """Line indexes: the heading, then the body up to but not including `end`."""

    heading: int
    end: int


def opener_of(line: str) -> str:
    """The fence or comment that the line would open, if any."""
    fence = _FENCE.match(line)
    if fence:
        return fence[1]
    if line.lstrip().startswith("<!--"):
        return "<!--"
    return ""


def _closes(line: str, opener: str) -> bool:
    if opener == "<!--":
        return "-->" in line
    text = line.strip()
    return text.startswith(opener) and not text.strip(opener[0])


def scan_blocks(lines: Sequence[str], start: int = 0) -> tuple[set[int], list[str]]:
    """The lines inside code fences and comments, and the openers that nothing closes.

    An opener that is never closed hides nothing: one stray fence must not swallow a bank log.
    """
    blocks, unclosed = _blocks(lines, start, None)
    # A stray fence pairs up with the next block's opener. The sign is a block that spans a section, and
    # either leaves an opener over at the end or has one inside it.
    for first, last in blocks:
        inside = lines[first + 1 : last]
        if (fence := _FENCE.match(lines[first])) and any(line.startswith("## ") for line in inside):
            named = any(re.match(rf"\s*{fence[1]}\w", line) for line in inside)
            again, left = (
                _blocks(lines, start, first) if named or fence[1] in unclosed else (blocks, unclosed)
            )
            if len(left) < len(unclosed) + named:
                blocks, unclosed = again, [fence[1], *left]
                break
    return {index for first, last in blocks for index in range(first, last + 1)}, unclosed


def _blocks(lines: Sequence[str], start: int, stray: int | None) -> tuple[list[tuple[int, int]], list[str]]:
    blocks: list[tuple[int, int]] = []
    unclosed: list[str] = []
    for index in [i for i, line in enumerate(lines) if "```" in line or "~~~" in line or "<!--" in line]:
        if index < start or index == stray:
            continue
        opener = opener_of(lines[index])
        if opener and opener not in unclosed:
            first = index + (opener != "<!--")
            end = next((i for i in range(first, len(lines)) if _closes(lines[i], opener)), None)
            if end is None:
                unclosed.append(opener)
            else:
                blocks.append((index, end))
                start = end + 1
    return blocks, unclosed


def conflict_markers(lines: Sequence[str]) -> list[int]:
    """The lines that open or close a git conflict. One that is quoted whole in a code fence is only text."""
    found = [i for i, line in enumerate(lines) if line.startswith(("<<<<<<<", ">>>>>>>"))]
    if not found:
        return []
    # Without the divider above it, a row of > is a deep quotation.
    divider = next((i for i, line in enumerate(lines) if line.rstrip() == "======="), len(lines))
    found = [i for i in found if _CONFLICT_MARKER.match(lines[i]) and (lines[i][0] == "<" or i > divider)]
    hidden = scan_blocks(lines)[0]
    return [i for i in found if i not in hidden]


def heading_at(line: str, index: int = 0) -> Heading | None:
    match = _HEADING.match(line)
    if not match:
        return None
    title = (match[2] or "").strip()
    bare = title.rstrip("#")
    return Heading(index, len(match[1]), bare.strip() if bare.endswith(" ") else title)


def headings(lines: Sequence[str], start: int = 0) -> list[Heading]:
    hidden, _ = scan_blocks(lines, start)
    candidates = (i for i in range(start, len(lines)) if "#" in lines[i][:4] and i not in hidden)
    return [heading for i in candidates if (heading := heading_at(lines[i], i))]


def words(title: str) -> str:
    """A title reduced to lower-case words, for comparing names across case and decoration."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).casefold()))


def sections(found: Sequence[Heading], total: int, pattern: str) -> list[Section]:
    """The top-level sections whose title, as `words` and less any (remark), matches `pattern`."""
    tops = [heading for heading in found if heading.level <= 2]
    ends = [heading.line for heading in tops[1:]] + [total]
    return [
        Section(heading.line, end)
        for heading, end in zip(tops, ends, strict=False)
        if re.fullmatch(pattern, words(re.split(r"\(| [—–-] ", heading.title)[0]))
    ]


def is_underlined(lines: Sequence[str], index: int) -> bool:
    """Whether the line is a heading of the kind that has `===` or `---` below it."""
    below = lines[index + 1] if index + 1 < len(lines) else ""
    alone = index == 0 or not lines[index - 1].strip() or is_rule(lines[index - 1])
    return alone and lines[index][:1].isalpha() and bool(re.fullmatch(r"(?:={3,}|-{3,})\s*", below))


def is_rule(line: str) -> bool:
    return bool(_RULE.match(line))


def body_span(lines: Sequence[str], start: int, end: int) -> tuple[int, int]:
    """The range without the blank lines around it and the rule that may close it."""
    while end > start and (not lines[end - 1].strip() or is_rule(lines[end - 1])):
        if end - 2 == start and is_underlined(lines, start):
            break
        end -= 1
    start += 0 < start < end and is_underlined(lines, start - 1)
    while start < end and not lines[start].strip():
        start += 1
    return start, end


def body_text(lines: Sequence[str], start: int, end: int) -> str:
    start, end = body_span(lines, start, end)
    return "\n".join(lines[start:end])


def contained(lines: Sequence[str], level: int) -> list[str]:
    """Text that cannot break out of a heading of `level`, nor pass for a git conflict."""
    result = list(lines)
    while unclosed := _blocks(result, 0, None)[1]:
        result.append("-->" if unclosed[0] == "<!--" else unclosed[0])
    for index in conflict_markers(result):
        result[index] = f" {result[index]}"
    for heading in headings(result):
        if heading.level <= level:
            result[heading.line] = f"{'#' * (level + 1)} {heading.title}"
    return result


def unformatted(line: str) -> str:
    """A line as it reads: no list marker, emphasis or link address."""
    text = _LINK.sub(r"\1", line[1:] if line.startswith("\\#") else _LEAD.sub("", line))
    return text.replace("**", "").replace("~~", "").replace("`", "").strip()


def first_line(text: str) -> str:
    """This gives the first line that says something, which a comment or a rule does not."""
    lines = (unformatted(line) for line in text.split("\n", 20)[:20] if not line.lstrip().startswith("<!--"))
    return next((line for line in lines if line.strip("-*_ ")), "")
