"""Bullets and tick boxes, in the ways that people type or paste them."""

import re

_TICKS = "xXｘＸ×✓✔✅√☑☒-"
_BRACKETED = (
    rf"\\?(?:[\[［【]|\((?=[xX✓✔ ]\)\s))\s*+(?P<mark>[~/>?!_{_TICKS}]?)\ufe0f?\s*+\\?[\]］】)](?![(\[:])"
)
_STRESSED = rf"(?:\*\*|`(?=\[.\]`))?{_BRACKETED}(?:(?<=\*\*\[.\])\*\*|(?<=`\[.\])`)?"
_BOX = rf"(?:{_STRESSED}|(?P<sign>[☐□⬜◻▢🔲🔳☑☒])\ufe0f?)"
_AT_BOX = "(?=" + re.sub(r"\?P<\w+>", "?:", _BOX) + r"\s*\S)"

_INDENT = r"[\s\ufeff\u200b]*+"
"""Pasting, or joining two files, leaves invisible marks at the start of a line."""

CHECKBOX = re.compile(rf"{_BOX}\s*(?=\S)")
BULLET = re.compile(
    rf"({_INDENT})(?:(?:[-*+•◦▪‣●·–—－]|\d{{1,4}}[.)])(?:\s+(?=\S)|{_AT_BOX})|[•◦▪‣・](?=\S)|{_AT_BOX})"
)
"""What opens a list item. A box needs no bullet before it."""
_OTHER_BULLET = r"(?:\(?(?:[A-Za-z]|[ivx]+)[.)]|\d[\d.]*+|[^\w\s`])"
_TO_DO = r"\W{0,2}(?:TODO +|(?i:to[ -]?do)\W{0,2}:\W*)\w"
TASK_LIKE = re.compile(rf"[\s\ufeff\u200b>]*+(?:(?:{_OTHER_BULLET}\s*)?{_AT_BOX}|-[^\W\d]|{_TO_DO})")
"""A line that a person may well have meant as a task, though it is not one in Markdown."""


def is_ticked(box: re.Match[str]) -> bool:
    return (box["mark"] or box["sign"] or " ") in _TICKS


def ticked(line: str, box: re.Match[str]) -> str:
    """The line with that box ticked."""
    if box["sign"]:
        return line[: box.start("sign")] + "☑" + line[box.end("sign") :]
    inside = re.sub(r"(?<=[\[［【(])[^\\\]］】)]*", "x", box[0], count=1)
    return line[: box.start()] + inside + line[box.end() :]
