"""A guess at whether an agent's last words ask the user something."""

import re

from cockpit.base.files.markdown import unformatted

_CODE = re.compile(r"(?s)```.*?(?:```|\Z)")
_OPTION = re.compile(r"\s*(?:[-*+]|\(?\w[.)])\s")
_SENTENCE_END = re.compile(
    r"(?i)(?:(?<=[.!?:؟])|(?<=[.!?][*_)]))"
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.) +|(?<=[。！？])"
)
_MARKS = ("?", "？", "؟")
_POLITE = re.compile(r"anything else|what else|how can i help|any (?:other|more) questions", re.IGNORECASE)
_MAY_FOLLOW = 160


def _asks(text: str) -> bool:
    return text.rstrip("*_) ").endswith(_MARKS)


def closing_question(words: str) -> str:
    """The question in the last paragraph, or before closing options or code; empty if there is none."""
    lines = [line for line in _CODE.sub("\n…\n", words)[-2000:].split("\n") if line.strip()]
    while lines[1:] and _OPTION.match(lines[-1]) and not _asks(lines[-1]):
        lines.pop()
    if lines[1:] and lines[-1] == "…" and _asks(lines[-2]):
        lines.pop()
    if not lines or lines[-1].lstrip().startswith((">", "|")):
        return ""
    line = unformatted(re.sub(r"`[^`]*`", lambda code: code[0].replace("?", "\0"), lines[-1]))[-600:]
    sentences = _SENTENCE_END.split(line)
    found = [at for at, sentence in enumerate(sentences) if _asks(sentence) and not _POLITE.search(sentence)]
    is_last = found and len(" ".join(sentences[found[-1] + 1 :])) < _MAY_FOLLOW
    return sentences[found[-1]].strip().rstrip("*_)").replace("\0", "?") if is_last else ""
