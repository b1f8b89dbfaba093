"""In a fork that runs Cockpit's bank skill, refuse every tool call but the two that bank.

The fork's permission mode already denies what nobody allowed. This also stops what the user's own
rules allow, since the fork remembers unfinished work and might carry on with it.
"""

import json
import os
import re

from cockpit.agents.claude.hook_words import denial
from cockpit.base.files.folders import drafts_folder

# Words that cannot run anything. PowerShell also ends a string at a curly quote, and has no \ escape.
_WORDS = {
    "Bash": r"""(?:[\w./:=@+~-]|"[^"$`!\n]*(?<!\\)"|'[^'\n]*')+""",
    "PowerShell": r"""(?:[\w./:=+~\\-]+|"[^"“”„$`\r\n]*"|'[^'‘’‚‛\r\n]*')""",
}


def _is_banking(call: dict[str, object]) -> bool:
    given = call["tool_input"]
    if not isinstance(given, dict):
        return False
    if word := _WORDS.get(str(call["tool_name"])):
        return bool(re.fullmatch(rf"cockpit bank(?:-diff)?(?: +{word})* *", given["command"]))
    if call["tool_name"] in ("Write", "Edit", "Read"):
        folder = os.path.dirname(os.path.realpath(str(given["file_path"])))
        return os.path.normcase(folder) == os.path.normcase(os.path.realpath(drafts_folder()))
    return False


def guard(data: bytes) -> dict[str, object]:
    try:
        if _is_banking(json.loads(data)):
            return {}
    except (ValueError, LookupError, TypeError):
        pass
    reason = "This fork only banks. Write the draft file, then run `cockpit bank N --entry DRAFT`, alone."
    return denial(reason)
