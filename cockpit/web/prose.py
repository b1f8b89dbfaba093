"""This module turns markdown into HTML that is masked, and that can neither load nor pose as anything."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from cockpit.base.files import phrases
from cockpit.base.files.secrets import mask
from cockpit.base.search.ranking import matching_words

_RULES = ["backticks", "blockquote", "emphasis", "escape", "fence", "heading", "hr", "link", "list"]
_MARKDOWN = MarkdownIt("zero", {"breaks": True}).enable([*_RULES, "newline", "strikethrough", "table"])
_LONGEST = 200_000
_CLOSING, _CLOSING_BLOCKS = 1500, 3
_COLUMNS_THAT_FIT = 3


def _with_marks(text: str, words: Sequence[str]) -> Markup:
    if not words:
        return escape(text)
    pattern = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    parts = re.split(f"(?<![A-Za-z])({pattern})(?![a-z])", text)
    mark = Markup("<mark>{}</mark>")
    return Markup().join(mark.format(part) if at % 2 else part for at, part in enumerate(parts))


def marked(text: str, query: str) -> Markup:
    """This gives plain text, masked, with the words that match the query marked."""
    text = phrases.clean(mask(text))
    return _with_marks(text, matching_words(query, text))


def _as_html(token: Token, html: Markup) -> None:
    token.type, token.content = "html_inline", str(html)


def _finish_inline(tokens: Sequence[Token], words: Sequence[str]) -> None:
    """A link cannot be followed, and shows its address."""
    address = ""
    for token in tokens:
        if token.type in ("text", "text_special"):
            _as_html(token, _with_marks(token.content, words))
        elif token.type == "code_inline":
            code = _with_marks(phrases.readable(token.content), words)
            _as_html(token, Markup("<code>{}</code>").format(code))
        elif token.type == "link_open":
            address = phrases.visible(unquote(str(token.attrs["href"])))
            _as_html(token, Markup())
        elif token.type == "link_close":
            _as_html(token, Markup(" <small>({})</small>").format(address))


def _finish_blocks(tokens: Sequence[Token], words: Sequence[str]) -> None:
    """Headings stay out of the page's outline, and a wide table's cells get labels, to stack under."""
    table, labels, column = Token("", "", 0), list[str](), 0
    for at, token in enumerate(tokens):
        token.attrs.pop("style", None)
        if token.type == "inline":
            _finish_inline(token.children or (), words)
        elif token.type == "fence":
            code = _with_marks(phrases.readable(token.content), words)
            _as_html(token, Markup("<pre><code>{}</code></pre>").format(code))
        elif token.type.startswith("heading_"):
            token.tag = "p"
            if token.nesting == 1:
                token.attrJoin("class", "heading")
        elif token.type == "table_open":
            table, labels, column = token, [], 0
        elif token.type == "th_open":
            labels.append(tokens[at + 1].content.strip("*`"))
            if len(labels) == _COLUMNS_THAT_FIT + 1:
                table.attrJoin("class", "many")
        elif token.type == "td_open":
            token.attrSet("data-label", labels[column % len(labels)])
            column += 1


def _starts(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """This gives each outermost block's place among the tokens, and its first line."""
    return ((at, token.map[0]) for at, token in enumerate(tokens) if token.map and not token.level)


@lru_cache(maxsize=256)
def prose(text: str, query: str = "", line: int | None = None) -> Markup:
    """The query's words are marked. The block that holds `line`, counted from 0, gets the id "found"."""
    text = phrases.clean(mask(text))
    if len(text) > _LONGEST:
        text = f"{text[:_LONGEST]}\n\n… {len(text) - _LONGEST:,} more characters are left out."
    tokens = _MARKDOWN.parse(text)
    _finish_blocks(tokens, matching_words(query, text))
    if line is not None:
        at = max((at for at, start in _starts(tokens) if start <= line), default=0)
        tokens.insert(at, Token("html_inline", "", 0, content='<div id="found"></div>'))
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return Markup(f'<div class="prose">{html}</div>')


@lru_cache(maxsize=64)
def closing(text: str) -> Markup:
    """This gives a text's last blocks: enough for a question with its warning and its options."""
    text = phrases.clean(mask(text))
    lines, starts = text.split("\n"), [start for _, start in _starts(_MARKDOWN.parse(text))]
    first = 0
    while starts[first + _CLOSING_BLOCKS :] and sum(map(len, lines[starts[first] :])) > _CLOSING:
        first += 1
    return prose("\n".join(["…", "", *lines[starts[first] :]]) if first else text)
