"""Finding the commands that the manual shows, and spelling each as a user would type it."""

import re
import shlex
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from support.shared import REPOSITORY

# Where a shell would start a program, up to the end of that command or a comment beside it.
_COMMAND = re.compile(
    r"""(?:^\s*|[$<]\(|(?:&&|[$|;]|\ --)\ )(?:\S+/bin/)?
    ((?:cockpit|claude-resume)(?![^\s)])(?:"[^"]*"|'[^']*'|(?!\ \ |\ [#|>&<]|[);]).)*)""",
    re.VERBOSE,
)
_OPTIONAL = re.compile(r" \[((?:[^][]|\[[^]]*\])*)\](?:\.\.\.|…)?")


@dataclass(frozen=True)
class Example:
    text: str
    kind: str
    """ "block", "prose", or "reference" for a row of a table headed `cockpit …`."""
    page: str = field(compare=False)

    @property
    def options(self):
        return re.findall(r"(?<![\w-])--?[a-z][\w-]*", re.sub(r"\"[^\"]*\"|'[^']*'", "", self.text))

    def spellings(self):
        """With no optional part, then with each by itself. The reference's may exclude each other."""
        bare = _OPTIONAL.sub("", self.text)
        parts = [] if self.kind == "reference" else _OPTIONAL.findall(self.text)
        return [_words(text) for text in (bare, *(f"{bare} {part}" for part in parts))]


def _words(text):
    """The first of any alternatives, and one of whatever may be repeated."""
    words = [re.sub(r"(\.\.\.|…)$", "", word) for word in shlex.split(text)]
    return [word if " " in word else word.strip("{}[]").partition("|")[0] for word in words if word]


def examples_in(text, page=""):
    tokens, listing = MarkdownIt().enable("table").parse(text), False
    for index, token in enumerate(tokens):
        codes = [child.content for child in token.children or () if child.type == "code_inline"]
        if token.type in ("fence", "code_block"):
            for line in re.sub(r"\s*\\\n\s*", " ", token.content).splitlines():
                yield from (Example(found.strip(), "block", page) for found in _COMMAND.findall(line))
        elif token.type == "table_close" or codes == ["cockpit …"]:
            listing = token.type != "table_close" and tokens[index - 1].type == "th_open"
        elif listing and codes and tokens[index - 2].type == "tr_open":
            yield Example(f"cockpit {codes[0]}", "reference", page)
        else:
            for code in codes:
                yield from (Example(found.strip(), "prose", page) for found in _COMMAND.findall(code))


def all_examples():
    pages = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
    return list(dict.fromkeys(e for page in pages for e in examples_in(page.read_text("utf-8"), page.name)))
