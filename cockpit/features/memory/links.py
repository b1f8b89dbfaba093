"""One note can point at another with a wikilink, a markdown link or `→ file.md`."""

import re
from urllib.parse import unquote

from msgspec import Struct

from cockpit.base.files.limits import MAX_LINE
from cockpit.features.memory.notes import Note

_CODE = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)|<!--.*?-->")
_WIKI = re.compile(
    r"(?<!\\)(?!(?<=[\w)\]])\[\[\w{1,2}\]\])\[\[(?![\s:\"'$-])"
    r"([^\[\]|#^]+?)(?:[#^][^\[\]|]*)?(?:\\?\|([^\[\]]*))?\]\](?!\(\S*[./]\w\S*\))"
)
_INLINE = re.compile(
    r"""(?<![\w\]\\])\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(\s*(<[^<>]+>|(?:[^()\s]|\([^()\s]*\))+)(?:\s+["'].*?["'])?\s*\)"""
)
_DEFINITION = re.compile(r" {0,3}\[(?!\^)([^\[\]]+)\]:\s+(\S*[./]\S*\w)\s*$")
_FILE = r"(?:~/)?[\w./\\-]*\w\.md"
_ARROW = re.compile(rf"(?:→|->)\s*(?:[a-z]+:?\s+)?(`?)({_FILE})(?:#[\w-]+)?\1(?![\w/`])")
_MENTION = re.compile(rf"`((?:\.claude/)?memory/{_FILE}|\.claude/rules/{_FILE})`")
_ESCAPED = re.compile(r"\\([_&()\[\]])")
_GOES_ON = re.compile(r",? +[^\W\d]|\s*(?:→|->)")
_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z\d+.-]+:|//|#|www\.")
_PLACEHOLDER = re.compile(r"[{}<>$*…]|\.\.\.|YYYY|^(?:url|link|path)$", re.IGNORECASE)


class Link(Struct, frozen=True):
    line: int
    start: int
    end: int
    style: str
    """The style is "wiki", "markdown" or "pointer"."""
    target: str
    label: str
    may_be_prose: bool = False
    """An arrow within a sentence is a link only if its file exists, as in "a.md → b.md was renamed"."""


def links_of(note: Note) -> list[Link]:
    return [
        link
        for index in range(note.start, len(note.lines))
        if index not in note.hidden and ("[" in (line := note.lines[index]) or ".md" in line)
        for link in links_in(line[:MAX_LINE], index + 1)
    ]


def links_in(line: str, number: int) -> list[Link]:
    """Find the links to files in one line, from left to right."""
    prose = _CODE.sub(lambda code: " " * len(code[0]), line) if "`" in line or "-->" in line else line
    found: list[Link] = []

    def add(
        span: tuple[int, int], style: str, target: str, label: str, *, may_be_prose: bool = False
    ) -> None:
        if target and not any(link.start < span[1] and span[0] < link.end for link in found):
            found.append(Link(number, *span, style, target, label or target, may_be_prose))

    for match in _WIKI.finditer(prose):
        if not re.fullmatch(r"[\d\s.]*,[\d\s,.]*", match[1]):
            add(match.span(), "wiki", match[1].strip(), match[2] or "")
    for match in (*_INLINE.finditer(prose), *filter(None, [_DEFINITION.match(prose)])):
        address = match[2].removeprefix("<").removesuffix(">") if match[2][0] == "<" else match[2]
        if not (_ELSEWHERE.match(address) or _PLACEHOLDER.search(address)):
            address = _ESCAPED.sub(r"\1", address).replace("&amp;", "&")
            target = re.sub(r":\d+(?:-\d+)?$", "", unquote(re.split("[#?]", address)[0]))
            add(match.span(), "markdown", target.replace("\0", ""), line[slice(*match.span(1))])
    for match in _ARROW.finditer(line):
        before, after = prose[: match.start()], prose[match.end() :]
        is_aside = before.count("(") > before.count(")") and not after.lstrip().startswith(")")
        may_be_prose = is_aside or bool(_GOES_ON.match(after))
        if prose[match.start()] != " " and not _PLACEHOLDER.search(match[2]):
            add((match.start(1), match.end()), "pointer", match[2], "", may_be_prose=may_be_prose)
    for match in _MENTION.finditer(line):
        if not _PLACEHOLDER.search(match[1]):
            add(match.span(), "pointer", match[1], "")
    return sorted(found, key=lambda link: link.start)
