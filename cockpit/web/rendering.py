"""Turning records into HTML. Whatever a template prints is escaped, and stripped of control characters."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from cockpit.base.files import dates, paths, phrases
from cockpit.core.board import wording

# No HTML, link or image, so that a note can neither load nor pose as anything.
_MARKDOWN = MarkdownIt("zero", {"breaks": True}).enable(["list", "emphasis", "backticks", "fence", "newline"])


def _prose(text: str) -> Markup:
    return Markup(_MARKDOWN.render(phrases.clean(text[:20_000]) + ("…" if len(text) > 20_000 else "")))


def _printed(value: object) -> object:
    if type(value) is str:
        return phrases.clean(value)
    if value is None:
        return ""
    return value


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("cockpit.web"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printed,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "prose": _prose,
        "span": phrases.span,
        "tokens": phrases.tokens,
        "when": dates.short,
    }
    templates.filters |= {"counted": phrases.count, "from_home": paths.from_home, "short": phrases.shorten}
    templates.globals["words"] = wording
    return templates


def render(page: str, **values: object) -> bytes:
    return _templates().get_template(f"{page}.html").render(values).encode(errors="replace")
