"""The items that are stale or overdue. Hooks ask at every turn, so the answer is kept until it can change."""

import os

import msgspec

from cockpit.base.files.cache import read_cache, write_cache
from cockpit.base.files.folders import cache_folder, key_for
from cockpit.base.files.paths import stamp
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.answers import answers_path
from cockpit.core.triage.places import RATED_EVERY, registry_paths, user_files

_SETTLED = 2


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
    cache = os.path.join(cache_folder(), "late-items", key_for(workspace.root))
    try:
        earlier, items = msgspec.msgpack.decode(read_cache(cache), type=tuple[str, list[LateItem]])
        if earlier == basis:
            return items
    except msgspec.MsgspecError:
        pass
    from cockpit.core.triage.backlog import Backlog

    items = [
        LateItem(
            p.item.id, p.item.title, p.item.session, p.age_days, p.item.waits_on_user, "escalate" in p.flags
        )
        for p in Backlog(workspace).rated(survey.sessions, survey.now)
        if {"stale", "escalate"} & set(p.flags)
    ]
    # A file that has only just changed could change again without its stamp showing it.
    if all(survey.now - one[0] / 1e9 > _SETTLED for one in stamps if one):
        write_cache(cache, msgspec.msgpack.encode((basis, items)))
    return items
