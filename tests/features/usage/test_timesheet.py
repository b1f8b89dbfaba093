"""The timesheet: amounts, descriptions and the price of the tokens."""

import csv
import io
import json
import uuid
from datetime import date, datetime

import pytest
from genai_prices import Usage, calc_price

from cockpit.base.files.errors import CockpitError
from cockpit.features.usage.timesheet import parse_days
from support.pilot import driving
from support.rollout import Rollout

NINE = datetime(2026, 3, 2, 9).timestamp()


def quarter_hour(project, start=NINE, model="claude-opus-4-5"):
    thread = project.thread()
    for minute in (0, 14):
        thread.prompt(start + 60 * minute, "Go on")
        thread.reply(start + 60 * minute + 30, "Done.", 1000, model)
    return thread


def rows(project, *options):
    return list(csv.DictReader(io.StringIO(project.run("usage", "--csv", *options).stdout)))


def test_a_row_says_what_was_done_and_what_to_bill(project):
    banks = [
        (NINE - 86400, "Old work."),
        (NINE + 900, "Bids capped"),
        (NINE + 999, "Set TOKEN=ab12cd34ef56gh78."),
    ]
    project.session(threads=[quarter_hour(project)], banks=banks)
    project.session("38", "Storefront", [quarter_hour(project, NINE + 7200)], header="rate: £90.50\n")
    project.session("39", "Favour", [quarter_hour(project, NINE + 14400)], header="rate: 0\n")
    assert [row["amount"] for row in rows(project)] == ["", "22.63", "0.00"]
    project.write(".claude/cockpit.toml", "[usage]\nrate = 120\n")
    project.run("archive", "32", "--yes")
    first, second, _ = rows(project)
    assert (first["name"], first["amount"], second["amount"]) == ("Targeting", "30.00", "22.63")
    assert first["description"].startswith("Bids capped. Set TOKEN=") and "ab12" not in first["description"]
    assert second["description"] == ""
    project.configure("[usage.rates]\nshop = 99.5")
    assert rows(project)[0]["amount"] == "24.88"


@pytest.mark.parametrize("read", [50_000, 250_000])
def test_the_estimate_is_the_librarys_price_for_each_reply(project, read):
    thread, model = project.thread(), "claude-sonnet-4-5-20250929"
    thread.prompt(NINE, "Go on")
    usage = {"input_tokens": 7, "output_tokens": 900, "cache_read_input_tokens": read}
    usage |= {"cache_creation_input_tokens": 3000, "cache_creation": {"ephemeral_1h_input_tokens": 2000}}
    thread.row("assistant", NINE + 9, message={"id": "msg_1", "model": model, "usage": usage})
    counts = {"cache_read_tokens": read, "cache_write_tokens": 3000, "cache_write_1h_tokens": 2000}
    price = calc_price(
        Usage(input_tokens=read + 3007, output_tokens=900, **counts),
        model,
        genai_request_timestamp=datetime.fromtimestamp(NINE).astimezone(),
    )
    assert float(rows(project)[0]["estimated_usd"]) == pytest.approx(float(price.total_price), abs=1e-4)


def test_an_unknown_model_gives_no_figure_and_codex_has_one(project):
    quarter_hour(project, model="house-model-1")
    rollout = Rollout(project)
    rollout.turn("Price the mugs")
    rollout.path.write_bytes(rollout.path.read_bytes().replace(b"gpt-6", b"gpt-5"))
    unknown, codex = rows(project)
    assert unknown["estimated_usd"] == "" and float(codex["estimated_usd"]) > 0


def test_a_subagents_reply_counts_once_wherever_it_is_recorded(project):
    thread = quarter_hour(project)
    before = project.json("usage")["totals"]["output"]

    def reply(name, output):
        message = {"id": f"msg_{name}", "model": "claude-haiku-4-5", "usage": {"output_tokens": output}}
        message["content"] = [{"type": "text", "text": "Found it."}]
        return {
            "type": "assistant",
            "message": message,
            "requestId": f"req_{name}",
            "uuid": str(uuid.uuid4()),
        }

    for name, output in (("a", 1), ("a", 30), ("b", 2)):
        data = {"type": "agent_progress", "message": reply(name, output)}
        thread.row("progress", NINE + 40, gitBranch="long" * 200, data=data)
    assert project.json("usage")["totals"]["output"] == before + 32
    own = thread.path.with_suffix("") / "subagents/agent-1.jsonl"
    own.parent.mkdir(parents=True)
    own.write_text(
        json.dumps(reply("b", 500) | {"isSidechain": True, "timestamp": "2026-03-02T09:01:00Z"}) + "\n"
    )
    assert project.json("usage")["totals"]["output"] == before + 530


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("Last  Month", "2026-02-01", "2026-02-28"),
        ("this week", "2026-03-02", "2026-03-04"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("2026-01-09", "2026-01-09", "2026-01-09"),
        ("2026-01-09 to 2026-01-02", "2026-01-02", "2026-01-09"),
    ],
)
def test_a_range_of_days(typed, first, last):
    assert tuple(map(str, parse_days(typed, date(2026, 3, 4)))) == (first, last)


@pytest.mark.parametrize("typed", ["01/02/2026", "2026-13", "2026-02-30", "soon"])
def test_an_unclear_range_is_refused(typed):
    with pytest.raises(CockpitError):
        parse_days(typed, date(2026, 3, 4))


async def test_the_app_takes_a_range_and_exports_it_without_replacing_a_file(project):
    project.configure("[usage]\nrate = 120")
    project.session(threads=[quarter_hour(project)], banks=[(NINE + 900, "Bids capped at 40p.")])
    async with driving(project.workspace) as driver:
        await driver.press("U")
        await driver.sees("$ Timesheet")
        await driver.press("$")
        await driver.sees("No thread was used")
        driver.app.perform("timesheet-days")
        await driver.sees("Which days?")
        await driver.press(*"2026-03", "enter")
        await driver.sees("shop in all: 0.25 h, 30.00")
        await driver.sees("Bids capped at 40p.")
        for outcome in ("Wrote 1 row", "exists already"):
            driver.app.perform("timesheet-export")
            await driver.sees("Export what is listed")
            await driver.press("enter")
            await driver.hears(outcome)
    exported = (project.home / "timesheet-2026-03-01-2026-03-31.csv").read_text("utf-8-sig")
    assert exported == project.run("usage", "--csv").stdout
