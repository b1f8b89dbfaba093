"""The items that are stale or overdue. Hooks ask at every turn, so the answer is kept until it can change."""

import msgspec

from cockpit.base.files.cache import CacheFile, has_settled
from cockpit.base.files.paths import stamp
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.answers import answers_path
from cockpit.core.triage.places import RATED_EVERY, registry_paths, user_files


class LateItem(msgspec.Struct, array_like=True):
    id: str
    title: str
    session: str | None
    age_days: int | None
    waits_on_user: bool
    is_overdue: bool


def late_items(survey: Survey) -> list[LateItem]:
    workspace, config = survey.workspace, survey.workspace.config
    paths = [*registry_paths(workspace), *user_files(workspace), answers_path(workspace)]
    stamps = [stamp(path) for path in (*paths, *(session.path for session in survey.sessions))]
    basis = repr((stamps, survey.now // RATED_EVERY, config.stale_days, config.user_name))
    cache = CacheFile(f"late-items/{workspace.key}", list[LateItem], basis)
    if (items := cache.load()) is not None:
        return items
    from cockpit.core.triage.backlog import Backlog

    items = [
        LateItem(
            p.item.id, p.item.title, p.item.session, p.age_days, p.item.waits_on_user, "escalate" in p.flags
        )
        for p in Backlog(workspace).rated(survey.sessions, survey.now)
        if {"stale", "escalate"} & set(p.flags)
    ]
    if all(has_settled(one[0] / 1e9, survey.now) for one in stamps if one):
        cache.save(items)
    return items
