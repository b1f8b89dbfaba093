"""Turning records into HTML. Whatever a template prints is escaped, and stripped of control characters."""

from functools import cache, lru_cache, partial
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from cockpit.base.files import dates, paths, phrases
from cockpit.base.files.secrets import mask
from cockpit.core.board import wording
from cockpit.web import prose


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
        "prose": prose.prose,
        "closing": prose.closing,
        "marked": prose.marked,
        "masked": lru_cache(maxsize=512)(mask),
        "visible": phrases.visible,
        "in_address": partial(quote, errors="replace"),
        "span": phrases.span,
        "tokens": phrases.tokens,
        "when": dates.short,
    }
    templates.filters |= {"counted": phrases.count, "from_home": paths.from_home, "short": phrases.shorten}
    templates.globals["words"] = wording
    return templates


def render(page: str, /, **values: object) -> bytes:
    return _templates().get_template(f"{page}.html").render(values).encode(errors="replace")
