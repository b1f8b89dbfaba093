"""Every private state file, with the module that owns it and the record that it holds."""

from typing import Any

from cockpit.agents import claims
from cockpit.agents.claude import edit_queue
from cockpit.agents.index import forgotten
from cockpit.base.files.state_records import Time, fits, fits_lean
from cockpit.base.workspace import identity_file, known, trust
from cockpit.core.actions import alerts, cycle_savings, findings
from cockpit.core.board import marks
from cockpit.core.launch import tickets
from cockpit.core.requests import held, queue
from cockpit.core.sessions import binding_file, leftovers, outbox, places, status_file, unbanked
from cockpit.core.timeline import slug_owners
from cockpit.core.triage import answers, backlog, decisions, inbox, trend
from cockpit.features.audit import remedies
from cockpit.features.brief import daily
from cockpit.features.calibration import deliveries, told
from cockpit.features.evals import experiments, scores
from cockpit.features.full_bank import checklist as bank_full
from cockpit.features.handoff import reflection
from cockpit.features.jobs import jobs, runs
from cockpit.features.memory import budget as memory_budget
from cockpit.features.memory.recall import hint
from cockpit.features.reviews import jury, verdicts
from cockpit.features.supervisor import budget, touched_files
from cockpit.features.usage import limit_samples, tally
from cockpit.hooks import ending
from cockpit.web import decisions as web_decisions
from cockpit.web import devices

# By the file's name, or else by its folder's.
LEAN = {
    "threads": (binding_file, binding_file.StoredBinding),
    "status": (status_file, status_file.ThreadStatus),
    "cleared-": (ending, ending._Cleared),
    "outbox": (outbox, outbox._Box),
    "told": (told, told.Told),
    "spool": (deliveries, deliveries._Spooled),
    "edit-queue": (edit_queue, edit_queue.QueuedEdit),
    "fanout-budget.json": (budget, budget._Allowances),
    "limits.json": (limit_samples, dict[str, limit_samples.LimitWindow]),
    "tally.json": (tally, tally._Days),
    "touched.json": (touched_files, touched_files._Touched),
    "identities.json": (identity_file, identity_file.Identities),
    "claims.json": (claims, claims.Claims),
    "slug-owners.json": (slug_owners, slug_owners._Owners),
    "trust.json": (trust, trust._Accepted),
}
FILES = LEAN | {
    "ended-threads.json": (binding_file, dict[str, binding_file.StoredBinding]),
    "forgotten.json": (forgotten, dict[str, forgotten._Thread]),
    "requests": (held, held.Held),
    "queue.json": (queue, dict[str, queue._Stored]),
    "tickets": (tickets, tickets.Ticket),
    "bank-plans": (bank_full, dict[str, Any]),
    "alerts.json": (alerts, alerts._Stored),
    "answers.json": (answers, dict[str, answers._Stored]),
    "brief.json": (daily, daily._Sittings),
    "coverage.json": (unbanked, dict[str, unbanked._Coverage]),
    "cycles.json": (cycle_savings, cycle_savings._Stored),
    "dismissed.json": (findings, findings._Dismissed),
    "first-seen.json": (backlog, backlog._FirstSeen),
    "inbox-settled.json": (inbox, dict[str, Time]),
    "job-homes.json": (jobs, jobs._Homes),
    "jobs.json": (runs, runs._Clocks),
    "memory-budget.json": (memory_budget, memory_budget._Stored),
    "read.json": (marks, dict[str, Time]),
    "reflected.json": (reflection, reflection._Reflected),
    "reviews.json": (jury, dict[str, jury._Review]),
    "reviewer-scores.json": (verdicts, verdicts._Scores),
    "triage-trend.json": (trend, trend.StoredTrend),
    "places.json": (places, dict[str, places._Remembered]),
    "gathered.json": (leftovers, leftovers._Settled),
    "workspaces.json": (known, known._Stored),
    "web-devices.json": (devices, devices._Stored),
    "web-decisions.json": (web_decisions, dict[str, web_decisions.Receipt]),
    "model-hint.json": (hint, hint._Given),
    "audit.json": (remedies, remedies._Stored),
    "eval-scores.json": (scores, scores._Kept),
    "experiments.json": (experiments, experiments._Stored),
    "undo.json": (decisions, decisions._Journal),
}


def is_sound(path, state):
    name = path.name if path.name in FILES else path.parent.name
    return not state or name not in FILES or (fits_lean if name in LEAN else fits)(state, FILES[name][1])
