"""This module gathers the findings of every feature."""

from pkgutil import resolve_name

from cockpit.core.actions.findings import Finding, undismissed
from cockpit.core.sessions.survey import Survey

_FINDERS = (
    "cockpit.features.supervisor.findings:findings",
    "cockpit.features.memory.findings:findings",
    "cockpit.features.evals.scores:findings",
    "cockpit.features.brief.expiry:findings",
    "cockpit.features.audit.report:findings",
)
"""Each is called as `findings(survey, everything)`, and yields only today's risks unless `everything`."""


def read_findings(survey: Survey, *, everything: bool = False, dismissed_too: bool = False) -> list[Finding]:
    """Return the risks, which are quick to read. `everything` adds the findings that can wait."""
    found = [finding for name in _FINDERS for finding in resolve_name(name)(survey, everything)]
    return found if dismissed_too else undismissed(survey.workspace, found, survey.now)
