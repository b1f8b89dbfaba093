"""This module gathers the findings of every feature."""

from cockpit.core.actions.findings import Finding, undismissed
from cockpit.core.sessions.survey import Survey
from cockpit.features.registry import FEATURES


def _urgency(finding: Finding) -> tuple[bool, int]:
    """What the top strip would show comes first, and then the gravest."""
    return not finding.headline, ("fail", "warn", "note").index(finding.level)


def read_findings(survey: Survey, *, everything: bool = False, dismissed_too: bool = False) -> list[Finding]:
    """Return the risks, which are quick to read. `everything` adds the findings that can wait."""
    finders = [feature.findings for feature in FEATURES if feature.findings]
    found = [finding for finder in finders for finding in finder(survey, everything)]
    found.sort(key=_urgency)
    return found if dismissed_too else undismissed(survey.workspace, found, survey.now)
