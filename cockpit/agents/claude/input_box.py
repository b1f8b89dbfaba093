"""Claude Code's input box as a terminal shows it, and what would not be taken for a plain prompt in it."""

import re
import unicodedata

from cockpit.base.files.phrases import without_colours

_MARK = "❯\xa0"
_LEAD = "Reply: "
_QUITS = ("exit", "quit")
# A suggestion in an empty box is dim, all but its first letter, on which the cursor stands.
_SUGGESTION = re.compile(r"(?:\x1b\[7m[^\x1b])?(?:\x1b\[[\d;]*m)*?\x1b\[(?:\d;)?2m[^\x1b]*")
_PASTED = re.compile(r"\[Pasted text #\d+(?: \+\d+ lines?)?\]")


def as_prompt(text: str, lead: str = _LEAD) -> str:
    """A leading `!` runs a shell line, `/` a command even after a space, and `-` would be an option."""
    if not (text[0].isalnum() or text[0] in "\"'(“‘¿¡") or text.lower() in _QUITS:
        text = lead + text
    # Enter after a backslash only breaks the line, and after a name with @, / or : it may take a completion.
    return text + " " if re.search(r"\\$|(?<!\S)[@/:#]\S*$", text) else text


def box_text(screen: str) -> str | None:
    """What is typed in the box; None if the screen, with its colour codes, does not end in one."""
    lines = screen.rstrip().split("\n")
    rules = [index for index, line in enumerate(lines) if without_colours(line).startswith("─" * 8)]
    inside = lines[rules[-2] + 1 : rules[-1]] if rules[1:] else []
    if not (inside and without_colours(inside[0]).startswith(_MARK)):
        return None
    return without_colours(_SUGGESTION.sub("", "\n".join(inside)))[len(_MARK) :].strip()


def legible(text: str) -> str:
    """The text without spaces, and without the marks that a terminal merges or drops."""
    letters = unicodedata.normalize("NFD", "".join(text.split()))
    return "".join(
        one for one in letters if one.isascii() or unicodedata.category(one) not in ("Cf", "Mn", "Sk")
    )


def shows(box: str, text: str) -> bool:
    """Whether the box holds this pasted text and nothing else. It wraps lines, and folds a long paste."""
    return legible(box) == legible(text) or bool(_PASTED.fullmatch(box))
