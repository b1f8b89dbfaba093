"""These actions begin and end the day for every workspace on the board: restore, and wrap up."""

import asyncio
from collections.abc import Sequence

from cockpit.base.files.dates import local_day
from cockpit.core.actions.end_of_day import day_steps, end_of_day
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.restore import restore, restore_steps
from cockpit.tui.actions.launch import launcher_for
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Notice


async def _counted(app: Host) -> Sequence[Host]:
    """A checklist made from the first, quick reading would show no unbanked work."""
    while not all(host.board.complete or host.failure for host in app.covered):
        await asyncio.sleep(0.05)
    for host in app.covered if app.only else app.hosts:
        if host.failure:
            app.report(f"{host.name or host.root.name} is left out: {host.failure}", ok=False)
    return [host for host in app.covered if not host.failure]


def _launchers(app: Host) -> dict[str, Launcher]:
    return {host.name: launcher_for(host) for host in app.covered}


def _hours_today(host: Host) -> str:
    from cockpit.features.usage.hours import read_hours, total_hours

    hours = total_hours(read_hours(host.survey()), day=local_day(host.board.now)).attended
    return f"{hours:.1f} hours in {host.name or host.root.name}"


async def restore_all(app: Host) -> None:
    steps = [step for host in await _counted(app) for step in restore_steps(host.board)]
    await restore(launcher_for(app).prompter, _launchers(app), steps)


async def close_the_day(app: Host) -> None:
    found = [(host, day_steps(host.board)) for host in await _counted(app)]
    steps = [step for _, own in found for step in own]
    done = await end_of_day(launcher_for(app).prompter, _launchers(app), steps)
    if done.summary:
        hours = [await asyncio.to_thread(_hours_today, host) for host, own in found if own]
        lines = [done.summary, *(f"{step.text}: {why}" for step, why in done.failed.items())]
        await app.push_screen_wait(
            Notice("End of day", "\n\n".join([*lines, f"Today you spent {', '.join(hours)}."]))
        )
