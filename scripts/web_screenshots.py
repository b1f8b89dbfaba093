"""Draw the demo's web pages as PNGs, with Chromium and ImageMagick.

python scripts/web_screenshots.py            screenshots/web.png
python scripts/web_screenshots.py FOLDER     every page, on a phone and a desktop, light and dark
"""

import asyncio
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.append(str(REPOSITORY / "tests"))
from support.web import DESKTOP, PHONE, Served, browsing, visit  # noqa: E402

PAGES = (
    "/",
    "/sessions",
    *(f"/{tab}?n=38" for tab in ("session", "changes", "standing", "banks")),
    "/triage",
    "/brief",
    "/findings",
    "/search?q=bids",
    "/preferences",
)


async def draw(folder: Path, paths: tuple[str, ...], schemes: tuple[str, ...]) -> None:
    with Served("demo", "--web") as served:
        async with browsing(served) as page:
            await asyncio.sleep(1)
            for size, scheme, (number, path) in itertools.product(
                (PHONE, DESKTOP), schemes, enumerate(paths)
            ):
                await page.set_viewport_size(size)
                await page.emulate_media(color_scheme=scheme)
                await visit(page, path)
                await page.screenshot(path=folder / f"{size['width']}-{scheme}-{number}.png")


if sys.argv[1:]:
    asyncio.run(draw(Path(sys.argv[1]), PAGES, ("light", "dark")))
else:
    with tempfile.TemporaryDirectory() as name:
        asyncio.run(draw(Path(name), PAGES[:2], ("light",)))
        parts = [f"{name}/360-light-0.png", "(", f"{name}/1440-light-1.png", "-resize", "x740", ")"]
        framed = [
            "-bordercolor",
            "#8b8a84",
            "-border",
            "1",
            "-bordercolor",
            "none",
            "-border",
            "10",
            "+append",
        ]
        subprocess.run(["convert", *parts, *framed, "-strip", REPOSITORY / "screenshots/web.png"], check=True)
