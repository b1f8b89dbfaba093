from cockpit.core.timeline.artifacts import Artifacts
from cockpit.core.timeline.folders import TimelineFolders


def test_a_copied_plan_keeps_the_day_in_its_name(project):
    project.configure('[paths]\ntimeline = "records"')
    for name in ("2026-06-10-postage.md", "2026-03-02-spring.md", "20260405_stock.md"):
        project.write(f"records/ceo-plans/{name}", f"# {name}\n")
    plans = Artifacts(TimelineFolders(project.workspace)).of("plan")
    assert [plan.path.name for plan in plans] == [
        "2026-06-10-postage.md",
        "20260405_stock.md",
        "2026-03-02-spring.md",
    ]
