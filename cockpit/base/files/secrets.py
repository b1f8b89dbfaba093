"""Masking passwords and keys in text that Cockpit copies out of a conversation.

detect-secrets knows the shapes of providers' keys. The patterns here know a secret by the words around it.
Nothing is judged only by how random it looks, so commit hashes and UUIDs stay.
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
# The library lacks the keys of Anthropic, Google and many more.
_MORE_KEYS = (
    r"sk-(?=[\w-]*\d)[\w-]{20}",
    r"[rs]k_(?:live|test)_\w{8}",
    r"(?:github_pat|whsec)_\w{20}",
    r"(?:hf_|npm_|gsk_|xai-|pplx-|r8_|dop_v1_|shp(?:at|ss)_|sbp_|lin_api_|ntn_)[A-Za-z0-9]{30}",
    r"(?:GOCSPX-|ya29\.|xapp-\d-|sb_secret_)[\w-]{20}",
    r"AIza[\w-]{35}",
)

# The first letters are named ahead, which makes the search several times as quick.
_NAME = (
    r"(?=(?i:[tspake_]))(?:(?i:token|secret|passw(?:or)?d|passphrase|_pass|_pwd?"
    r"|(?:api|access|account|private|secret|signing|encryption)[-_]?key|api key)|(?<![A-Z])KEY)"
)
_VARIABLE = r"(?=[TSPCK])(?:TOKEN|SECRET|PASSW(?:OR)?D|CREDENTIALS|(?<![A-Z])(?:KEY|PASS|PWD?))"
# A variable may go on with which secret it is, as in API_KEY_PROD, or with something about one.
_WHICH = r"(?:_(?!(?:FILE|PATH|DIR|UR[LI]|ID|NAME|TYPE|PREFIX|HEADER)\b)[A-Z0-9]{1,20}){0,3}"
_NO_PATH_OR_NUMBER = r"""(?!["']?(?:[.~]{0,2}/|[\d._]{1,20}[smhd]?\b))"""
# A text that was cut short ends in "…", where its closing quote or its "@" would have been.
_QUOTED = (
    r""""(?P<double>[^"\n]{4,500})["…]|'(?P<single>[^'\n]{4,500})['…]|\\"(?P<escaped>[^"\n\\]{4,500})\\\""""
)
_LETTER = r"""[^\s'"`&;\\(\[]"""
_NO_CALL = rf"(?!{_LETTER}{{0,100}}+[(\[])"
_WORD = rf"{_NO_CALL}{_LETTER}{{4,}}+"
# After a colon or a space comes prose or code as often as a secret, so the word must hold a digit.
_WORD_WITH_DIGIT = rf"(?=\S{{0,200}}?\d){_WORD}"
# After a name that is seldom a secret's, it must hold a run with a digit and both cases, as no hash does.
_JUMBLE = r"(?=[a-z0-9]{0,40}[A-Z])(?=[A-Z0-9]{0,40}[a-z])(?=[A-Za-z]{0,12}\d)[A-Za-z0-9]{10}[\w+/=%-]*+"
_REST_OF_LINE = r"""(?P<bare>[^\s'"`\\]{3,500}+)[ \t\r]*+$"""
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"


def _then_value(lead: str, bare: str = _WORD) -> str:
    return f"{lead}(?:{_QUOTED}|(?P<bare>{bare}))"


def _whole_key(shapes: Iterable[str]) -> str:
    """Extend the shapes of keys to the end of their word, since some cover only a key's start."""
    return rf"(?:(?<![\w-])|(?<=\\n))(?=\S{{16}})(?P<bare>(?:{'|'.join(shapes)})[\w-]*)"


_NAME_CUES = ("token", "secret", "pass", "key", "_pw")
_VARIABLE_CUES = (*_NAME_CUES, "pwd=", "credentials")
_IS = r"""(?:\\?["'\]*`]){0,2}(?:: str)?[ \t]*+(?::=|=>|[:=]|is )\*{0,2}[ \t]*+"""
# A pattern is tried only on a text that holds one of its cues, since looking for those is far quicker.
_CUED_PATTERNS = (
    (_NAME_CUES, _then_value(rf"{_NAME}=(?![=>])")),
    (_NAME_CUES, _then_value(rf"{_NAME}{_IS}`?", _WORD_WITH_DIGIT)),
    (_VARIABLE_CUES, _then_value(rf"{_VARIABLE}{_WHICH}=(?![=>]){_NO_PATH_OR_NUMBER}")),
    # A value that ends its line, as in a .env file, may hold any sign.
    (_VARIABLE_CUES, rf"(?m){_VARIABLE}{_WHICH}={_NO_PATH_OR_NUMBER}{_REST_OF_LINE}"),
    (("value:",), _then_value(rf"{_VARIABLE}\s{{1,40}}value: ")),
    (("auth=",), r"(?i)auth=[\"']?[\w.-]{1,100}:(?!//)(?P<bare>[^\s'\"]{4,200})"),
    (("define(",), _then_value(rf"define\(.\w{{0,40}}{_VARIABLE}., *(?=['\"])")),
    (("x-api-key",), r"(?i)x-api-key: *(?P<bare>[a-z]{16,})"),
    (
        ("key", "pwd", "auth", "sig=", "cookie:"),
        rf"(?=(?i:[kpasc]))(?i:key|pwd|auth|authorization|sig|cookie: \w{{1,40}}){_IS}"
        rf"""["']?{_NO_CALL}(?P<bare>{_JUMBLE})""",
    ),
    (("passw",), _then_value(r"(?im:passw(?:or)?d[ \t]*+[:=][ \t]*+(?=\S{4,200}[ \t\r]*+$))")),
    (("passw",), _then_value(r"(?i:password (?:(?:for|to|of)(?: \S{1,40}){1,3} is |)`?)", _WORD_WITH_DIGIT)),
    (("passw",), r"(?i)<password>(?P<bare>[^\s<]{4,200})</"),
    (("identified by",), _then_value(r"(?i:identified by )(?=')")),
    (("aws_secret",), _then_value(r"aws_secret_access_key +", _WORD_WITH_DIGIT)),
    (("env ",), _then_value(rf"\bENV \w{{0,40}}{_VARIABLE} +")),
    (("--",), _then_value(r"--(?:[a-z]+-){0,3}(?:token|secret|password|api-key) +(?!-)")),
    (("mysql", "mariadb"), _then_value(rf"\b(?:mysql\w*|mariadb[\w-]*)\b{_SAME_COMMAND}\s-p")),
    (("sshpass",), _then_value(r"\bsshpass +-p *")),
    (("docker login",), _then_value(rf"\bdocker login\b{_SAME_COMMAND}\s-p +")),
    (("redis-cli",), _then_value(rf"\bredis-cli\b{_SAME_COMMAND}\s-a +")),
    (
        ("authorization",),
        r"""(?i)authorization[\\"'\]]{0,2} ?[:=] *[\\"']{0,2}(?:bearer|basic|token|apikey) +"""
        r"(?P<bare>[\w.~+/=-]{4,})",
    ),
    (("bearer",), r"(?i)\bbearer +(?=[\w.~+/=-]{0,200}?\d|[a-z]{20})(?P<bare>[\w.~+/=-]{8,})"),
    (("://",), r"""://[^\s/:'"]{0,200}:(?P<bare>[^\s/'"]{1,200})[@…]"""),
    (("://",), r"""://[^\s/:@'"]{1,200}:(?!\d+/)(?P<bare>[^\s/@'"]{1,100}/[^\s@'"]{1,100})(?<!/)@\w"""),
    (("://",), r"://(?P<bare>\w{20,200})(?::[\w-]{0,20})?@"),
    (("/webhooks/",), r"/api/webhooks/\d+/(?P<bare>[\w-]{20,})"),
    (
        ("curl",),
        r"""\bcurl\b(?:(?!curl )[^\n|;]|(?<=\\)\n){0,1000}?\s(?:-[a-zA-Z]{0,6}u|--(?:proxy-)?user)[ =]?"""
        r"""(?:(["'])[^\s:'"]{0,200}:(?P<quoted>[^\n'"]{1,200})(?:\1|…)"""
        r"""|["']?(?:[^\s:'"]{0,200}:(?P<bare>[^\s'"]+)|(?P<alone>[\w-]{16,200}):))""",
    ),
    (
        ("-----",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s++[\w-]{1,20}: [^\n]{0,100}+){0,4}+"
        r"\s*+(?P<bare>[\w\s+/=\\]{20,})",
    ),
)
_CUES = {cue for cues, _ in _CUED_PATTERNS for cue in cues}
_OTHER_KEYS = _whole_key(_MORE_KEYS)
# These stand where a secret would: a variable, a placeholder, a type or a constant.
_STAND_IN = re.compile(
    r"(?is)(?:[<{]|\$[{(]|\$[a-z_]+\d?\b|(?-i:\$[A-Z_][A-Z_\d]*\b)|%[(sdvq]|%\w+%).*"
    r"|\[masked\].*|[*x.…]+|(?:self|this|process\.env|os\.environ)\..*"
    r"|(?:true|false|none|null|undefined|string|token|secret|password|api_key)[,)]*"
)
_LONG_RUN = re.compile(r"[\w-]{16,}")
_IN_WORDS = re.compile(r"(?!g[hl][a-z]{1,5}[-_])(?:[-_]*+[A-Za-z][a-z]{1,13}+(?![a-z]))++")
"""A name in words, such as `readTranscriptPath`, is no key. Those of GitHub and GitLab can look so."""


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
        if not quick and not all(map(_IN_WORDS.fullmatch, _LONG_RUN.findall(long_words))):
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
