"""Outside text made safe to show, and the short forms in which numbers and ages are written."""

import re

# Not compiled here: the status line imports this module and seldom needs them.
_SEQUENCES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_BLANK_LETTERS = "[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
_SHAPING = (
    "((?<=[^\x00-\xa0\u200c\u200d\ufe0e\ufe0f])(?:[\ufe0e\ufe0f]\u200d?|[\u200c\u200d])|\ufe0f(?=\u20e3))"
)
_NAMED = {"\t": "⇥", "\r": "␍", "\x1b": "␛"}


def clean(text: str) -> str:
    """Replace whatever a terminal would obey or choke on; ESC shows as its own picture."""
    if text.isprintable():
        return text
    text = text.replace("\r\n", "\n").replace("\x1b", "␛").replace("\t", "    ")
    return re.sub(_CONTROLS, "\ufffd", text)


def visible(text: str) -> str:
    """The text with every character that would not show, or would move others, spelt out.

    Line breaks stay.
    """
    if text.replace("\n", "").isprintable() and not re.search(_BLANK_LETTERS, text):
        return text
    return "".join(
        c
        if c == "\n" or (c.isprintable() and not re.match(_BLANK_LETTERS, c))
        else _NAMED.get(c, f"⟨U+{ord(c):04X}⟩")
        for c in text
    )


def readable(text: str) -> str:
    """This is `visible` for prose: a tab indents, and the joiners that emoji and some scripts need stay."""
    parts = re.split(_SHAPING, text.replace("\t", "    "))
    return "".join(part if at % 2 else visible(part) for at, part in enumerate(parts))


def as_typed(text: str) -> str:
    """The text on one line and without control characters.

    Joiners and other invisible parts of words stay.
    """
    return re.sub(f"(?:{_CONTROLS}|[ \t\n])+", " ", text).strip()


def without_colours(text: str) -> str:
    """Drop the escape sequences that programs leave in transcripts."""
    return re.sub(_SEQUENCES, "", text) if "\x1b" in text else text


def shorten(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def abridged(name: str, width: int) -> str:
    """This fits a name in `width` cells. The middle gives way, since names often differ only at the end."""
    kept, shown = min(len(name), width), name
    while cells(shown) > width and kept > 1:
        kept -= 1
        shown = f"{name[: kept - kept // 2]}…{name[len(name) - kept // 2 :]}"
    return shown


def placed(workspace: str, session: str | None, width: int) -> str:
    """This gives "shop/32" in `width` cells. The workspace's name gives way, and never the number."""
    room = width - len(session) - 1 if session else width
    return "/".join(filter(None, (abridged(workspace, room), session)))


def some(names: list[str], most: int = 12) -> str:
    """This lists the first few names, and counts the rest."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def quotation(text: str, limit: int = 4000) -> str:
    """Text marked as somebody's words, so that a model does not take it for instructions."""
    if len(text) > limit:
        text = f"{text[:limit].rstrip()}\n[{len(text) - limit} more characters]"
    return "\n".join(f"> {line}".rstrip() for line in clean(text).split("\n"))


def utf16_length(text: str) -> int:
    """The length as JavaScript counts it, and so as Claude Code does."""
    return len(text.encode("utf-16-le", "replace")) // 2


def cells(text: str) -> int:
    """The width in a terminal."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def fit(text: str, width: int) -> str:
    """Cleaned, and cut or padded to exactly `width` cells."""
    text = clean(text).replace("\n", " ")
    if cells(text) > width:
        from rich.cells import set_cell_size

        text = set_cell_size(text, width - 1) + "…"
    return text + " " * (width - cells(text))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def at_most(lines: list[str], most: int, prefix: str = "") -> list[str]:
    """The first `most` lines, and then one that starts with `prefix` and counts the rest."""
    return lines if len(lines) <= most else [*lines[:most], f"{prefix}and {len(lines) - most} more"]


def tokens(number: int) -> str:
    for size, unit in ((10**9, "B"), (10**6, "M")):
        if number >= size * 0.9995:
            return f"{number / size:.1f}".removesuffix(".0") + unit
    return f"{round(number / 1000)}k" if number >= 1000 else str(number)


def span(seconds: float) -> str:
    minutes = max(0, int(seconds // 60))
    if minutes < 60:
        return f"{minutes}m" if minutes else "<1m"
    return f"{minutes // 60}h" if minutes < 48 * 60 else f"{minutes // 1440}d"


def work(prompts: int, files: int) -> str:
    """Unbanked work in words: "12 prompts, 4 files"."""
    parts = [count(number, noun) for number, noun in ((prompts, "prompt"), (files, "file")) if number]
    return ", ".join(parts) or "nothing"
