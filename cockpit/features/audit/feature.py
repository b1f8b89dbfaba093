"""The audit of habits."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature, ReadyJob, ScreenPart

if TYPE_CHECKING:
    from cockpit.features.audit import report
    from cockpit.tui.pages import audit as audit_page
else:
    report = imported_later("cockpit.features.audit.report")
    audit_page = imported_later("cockpit.tui.pages.audit")

AUDIT = ScreenPart(
    "History",
    "audit",
    "Z",
    "Audit",
    "habits worth changing, and what to make of them",
    lambda: audit_page.AuditPage(),
)

FEATURE = Feature(
    commands=[CommandPlace("audit", "Reports", "cockpit.cli.audit")],
    parts=[AUDIT],
    actions=[
        AUDIT.action(
            "audit-fix",
            "a",
            "draft a fix",
            "Draft a skill, a script or a pitfall from the finding",
            lambda page: page.do_fix(),
        ),
        AUDIT.action(
            "audit-dismiss", "x", "dismiss", "Stop showing the finding", lambda page: page.do_dismiss()
        ),
        AUDIT.action(
            "audit-review",
            "=",
            "review",
            "Have a model write a review of the findings",
            lambda page: page.do_review(),
        ),
    ],
    findings=lambda survey, everything: report.findings(survey, everything),
    jobs=[
        ReadyJob(
            "audit",
            "0 8 * * 5",
            "Look for habits in the last 30 days; calls no model",
            lambda run: report.as_job(run),
        )
    ],
)
