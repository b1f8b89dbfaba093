"""The demo shopkeeper's profile, with three weeks of deliveries behind it."""

import tomllib
from importlib.resources import files

from cockpit.base.files.dates import DAY
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import read_sessions
from cockpit.features.calibration import deliveries, rows, selfmod
from cockpit.features.calibration.observations import ROW_DIMENSIONS
from cockpit.features.calibration.records import OUTCOMES, SOURCES, Delivery, Preference
from cockpit.features.calibration.store import writing

_EVIDENCE = {
    "followed": "The answer did as the row says.",
    "ignored": "The answer went ahead in the usual way.",
    "corrected": "The user asked for the opposite.",
}


def write_profile(workspace: Workspace, now: float) -> None:
    specs = tomllib.loads(files("cockpit.demo").joinpath("calibration.toml").read_text(encoding="utf-8"))
    sessions = {session.id: session for session in read_sessions(workspace)}
    with writing() as store:
        for index, spec in enumerate(specs["row"]):
            store.now = now - (24 - index) * DAY
            source, own = ROW_DIMENSIONS[spec["dimension"]][0], sessions[spec["session"]]
            draft = Preference(
                spec["content"],
                source,
                SOURCES[source].confidence,
                keywords=spec.get("keywords", ""),
                layer="general" if spec.get("general") else "subject",
                quote=spec["quote"],
                origin=own.threads[0],
                dimension=spec["dimension"],
            )
            row = rows.add(store, draft, spec.get("prompts", ()), rows.ANALYSER, spec["dimension"])
            places = [own, *(other for other in sessions.values() if other is not own)]
            for step, letter in enumerate(reversed(spec["verdicts"])):
                session = places[step // 2]
                prompts = spec.get("prompts", ["", session.pointer])[1:]
                score = None if row.is_standing else 0.44 + 0.05 * ((step + index) % 6)
                at, prompt = now - (step * 1.5 + 0.1 + index / 30) * DAY, prompts[step % len(prompts)]
                given = Delivery(
                    row.id, session.threads[-1 - step % 2], at, f"{row.id}-{step}", 1, score, prompt
                )
                deliveries.log(store, given)
                for outcome in (outcome for outcome in OUTCOMES if outcome[0] == letter):
                    deliveries.judge(store, given, outcome, _EVIDENCE[outcome])
        store.now = now - DAY / 3
        selfmod.apply_rules(store)
