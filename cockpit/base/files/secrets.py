"""Masking passwords and keys in text that Cockpit copies out of a conversation.

detect-secrets knows the shapes of providers' keys. The patterns here know a secret by the words around it.
Nothing is judged by how random it looks, so commit hashes and UUIDs stay.
"""

import functools
import importlib
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

MASK = "[masked]"

_DETECTORS = (
    "aws.AWSKeyDetector",
    "discord.DiscordBotTokenDetector",
    "github_token.GitHubTokenDetector",
    "gitlab_token.GitLabTokenDetector",
    "jwt.JwtTokenDetector",
    "mailchimp.MailchimpDetector",
    "pypi_token.PypiTokenDetector",
    "sendgrid.SendGridDetector",
    "slack.SlackDetector",
    "square_oauth.SquareOAuthDetector",
    "telegram_token.TelegramBotTokenDetector",
    "twilio.TwilioKeyDetector",
)
# The library lacks Anthropic's, Google's, Hugging Face's and npm's keys, and some of GitHub's and Stripe's.
_MORE_KEYS = (
    r"sk-(?=[\w-]*\d)[\w-]{20}",
    r"[rs]k_(?:live|test)_\w{8}",
    r"(?:github_pat|whsec)_\w{20}",
    r"(?:hf|npm)_[A-Za-z0-9]{30}",
    r"AIza[\w-]{35}",
)

# The first letters are named ahead, which makes the search several times as quick.
_NAME = (
    r"(?=(?i:[tspak_]))(?:(?i:token|secret|passw(?:or)?d|passphrase|(?:api|access|account|private|secret)[-_]?key)"
    r"|(?<![A-Z])KEY|_PASS|_PWD)"
)
# A text that was cut short ends in "…", where its closing quote or its "@" would have been.
_VALUE = r"""(?:"(?P<double>[^"\n]{4,500})["…]|'(?P<single>[^'\n]{4,500})['…]|(?P<bare>{bare}))"""
_WORD = r"""[^\s'"`&;\\(\[]{4,}+(?![(\[])"""
# After a colon or a space comes prose or code as often as a secret, so the word must hold a digit.
_WORD_WITH_DIGIT = rf"(?=\S{{0,200}}?\d){_WORD}"


def _then_value(lead: str, bare: str = _WORD) -> str:
    return lead + _VALUE.replace("{bare}", bare)


def _whole_key(shapes: Iterable[str]) -> str:
    """Extend the shapes of keys to the end of their word, since some cover only a key's start."""
    return rf"(?<![\w-])(?=\S{{16}})(?P<bare>(?:{'|'.join(shapes)})[\w-]*)"


_NAME_CUES = ("token", "secret", "pass", "key", "_pwd")
# A pattern is tried only on a text that holds one of its cues, since looking for those is far quicker.
_CUED_PATTERNS = (
    (_NAME_CUES, _then_value(rf"{_NAME}=(?![=>])")),
    (_NAME_CUES, _then_value(rf"""{_NAME}["']?[ \t]*+(?::=|=>|[:=]|is )[ \t]*+""", _WORD_WITH_DIGIT)),
    (("passw",), _then_value(r"(?im:passw(?:or)?d[ \t]*+[:=][ \t]*+(?=\S{4,200}[ \t\r]*+$))")),
    (("--",), _then_value(r"--(?:[a-z]+-){0,3}(?:token|secret|password|api-key) +(?!-)")),
    (("mysql", "mariadb"), _then_value(r"""\b(?:mysql\w*|mariadb[\w-]*)\b[^\n|;&]{0,300}? -p""")),
    (
        ("authorization",),
        r"""(?i)authorization["']?: *["']?(?:bearer|basic|token) +(?P<bare>[\w.~+/=-]{4,})""",
    ),
    (("bearer",), r"(?i)\bbearer +(?=[\w.~+/=-]{0,200}?\d)(?P<bare>[\w.~+/=-]{8,})"),
    (("://",), r"""://[^\s/:@'"]{0,200}:(?P<bare>[^\s/'"]{1,200})[@…]"""),
    (
        ("curl",),
        r"""\bcurl\b(?:(?!curl )[^\n|;]|(?<=\\)\n){0,1000}?"""
        r"""\s(?:-[a-zA-Z]{0,6}u|--user)[ =]?["']?[^\s:'"]{0,200}:(?P<bare>[^\s'"]+)""",
    ),
    (("-----",), r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----\s*+(?P<bare>[\w\s+/=\\]{20,})"),
)
_CUES = {cue for cues, _ in _CUED_PATTERNS for cue in cues}
_OTHER_KEYS = _whole_key(_MORE_KEYS)
# These stand where a secret would: a variable, a placeholder, a type or a constant.
_STAND_IN = re.compile(
    r"(?is)[$<{%].*|\[masked\].*|[*x.…]+|(?:self|this|process\.env|os\.environ)\..*"
    r"|(?:true|false|none|null|undefined|string|token|secret|password|api_key)[,)]*"
)
_MAY_HOLD_A_KEY = re.compile(r"[\w-]{16}")


@functools.cache
def _provider_keys() -> re.Pattern[str]:
    shapes = []
    for detector in _DETECTORS:
        module, name = detector.split(".")
        known = getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name).denylist
        shapes += [shape.pattern for shape in known]
    return re.compile(_whole_key(shapes))


def find_secrets(text: str, *, quick: bool = False) -> Iterator[tuple[int, int]]:
    """This yields where each secret starts and ends, in order and without overlaps."""
    candidates = _candidates(text, quick)
    spans = sorted(
        (found.span(group) for found, group in candidates if not _STAND_IN.fullmatch(found[group])),
        key=lambda span: (span[0], -span[1]),
    )
    reached = 0
    for start, end in spans:
        if end > reached:
            yield max(start, reached), end
            reached = end


def _candidates(text: str, quick: bool) -> Iterator[tuple[re.Match[str], str]]:
    folded = text.casefold()
    patterns: list[str | re.Pattern[str]] = []
    if present := {cue for cue in _CUES if cue in folded}:
        patterns += [pattern for cues, pattern in _CUED_PATTERNS if not present.isdisjoint(cues)]
    if long_words := " ".join([word for word in text.split() if len(word) >= 16]):
        patterns.append(_OTHER_KEYS)
        # The library takes a tenth of a second to import, which most short texts can be spared.
        if not quick and _MAY_HOLD_A_KEY.search(long_words):
            patterns.append(_provider_keys())
    for pattern in patterns:
        for found in re.finditer(pattern, text):
            yield found, str(found.lastgroup)


def mask(text: str, stand_in: Callable[[str], str] = lambda _: MASK, *, quick: bool = False) -> str:
    """The text comes back with a stand-in for each secret. Mask a text before cutting it short.

    A quick hook, which may load no library, passes `quick` and so knows only the keys that are listed here.
    """
    parts, reached = [], 0
    for start, end in find_secrets(text, quick=quick):
        parts += [text[reached:start], stand_in(text[start:end])]
        reached = end
    return "".join(parts) + text[reached:]


def mask_all(value: Any) -> Any:
    """A value of JSON's kinds comes back with every text in it masked."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {key: mask_all(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_all(item) for item in value]
    return value
