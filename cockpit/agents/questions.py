"""A guess at whether an agent's last words ask the user something."""

import re

from cockpit.base.files.markdown import unformatted

_CODE = re.compile(r"(?s)```.*?(?:```|\Z)")
_OPTION = re.compile(r"\s*(?:[-*+]|\(?\w[.)])\s")
_QUESTION = re.compile(
    r"(?:^|(?<=[.!?:。！] )|(?<=[。！]))((?:[^.!?。！？]|[.?](?=\w))*[?？؟])[*_)]*(?=\s|$)"
)
_POLITE = re.compile(r"anything else|what else|how can i help|any (?:other|more) questions", re.IGNORECASE)
_MAY_FOLLOW = 160


def closing_question(words: str) -> str:
    """The question in the last paragraph, or before a closing list of options; empty if there is none."""
    lines = [line for line in _CODE.sub("\n…\n", words)[-2000:].split("\n") if line.strip()]
    while lines[1:] and _OPTION.match(lines[-1]) and not lines[-1].rstrip("*_ ").endswith(("?", "？")):
        lines.pop()
    if not lines or lines[-1].lstrip().startswith((">", "|")):
        return ""
    line = unformatted(re.sub(r"`[^`]*`", lambda code: code[0].replace("?", "\0"), lines[-1]))[-600:]
    found = [match for match in _QUESTION.finditer(line) if not _POLITE.search(match[1])]
    is_last = found and len(line) - found[-1].end() < _MAY_FOLLOW
    return found[-1][1].strip().replace("\0", "?") if is_last else ""
