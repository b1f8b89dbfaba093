"""What holds now, what held earlier, and what replaced what."""

import json
import os
import time

import pytest

from cockpit.base.files.dates import DAY, local_day
from support import model_api
from support.calibration import told
from support.memory import fact, findings

api, model = model_api.api, model_api.model


def note(project, name, text, header="", days=0):
    path = project.write(f"memory/{name}.md", fact(text).replace("metadata:", f"{header}metadata:"))
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def day(back):
    return str(local_day(time.time() - back * DAY))


def holding(project, *query):
    return project.json("memory", "facts", *query)["facts"]


def recalled(project, query):
    return [hit["path"].removeprefix("memory/") for hit in project.json("recall", query)["results"]]


@pytest.mark.parametrize(
    "header",
    ["supersedes: old.md\n", "supersedes: [old, gone.md]\n", "_consolidates:\n  - memory/old.md\n"],
)
def test_a_replaced_note_brings_its_replacement_and_ranks_below_it(project, header):
    note(project, "old", "Postage by the courier costs 4 pounds", days=30)
    note(project, "new", "Delivery is now 6 pounds", header, days=2)
    new, old = project.json("recall", "courier postage")["results"]
    assert (new["path"], new["retired"], new["date"][:10]) == ("memory/new.md", False, day(2))
    assert (old["retired"], old["replaced_by"]) == (True, "memory/new.md")
    assert f"{day(30)}, replaced by new.md" in project.run("recall", "courier postage").stdout
    (now,) = holding(project, "courier postage")
    assert (now["text"], now["since"][:10]) == ("Delivery is now 6 pounds", day(2))
    assert [one["path"] for one in now["replaced"]] == ["memory/old.md"]


def test_being_similar_retires_nothing_and_only_the_user_links_them(project):
    first = project.json(
        "memory", "add", "project", "Postage", "--text", "Postage to Ireland is four pounds."
    )
    again = ("memory", "add", "project", "Irish postage", "--text", "Postage to Ireland is six pounds.")
    assert "cockpit memory retire project_postage.md --by" in project.run(*again, "--duplicate").stdout
    assert not any(hit["retired"] for hit in project.json("recall", "postage")["results"])
    before = project.read(first["path"])
    project.run("memory", "retire", "project_postage", "--by", "project_irish_postage.md")
    assert project.read(first["path"]) == before
    assert "six" in holding(project, "postage Ireland")[0]["text"]
    back = ("memory", "retire", "project_irish_postage", "--by", "project_postage")
    assert "cannot replace" in project.run(*back, code=1).stderr
    project.run("memory", "retire", "project_irish_postage")
    assert holding(project, "postage Ireland") == []


def test_notes_that_retire_each_other_leave_one_standing(project):
    note(project, "a", "The kiln takes 9 hours", "supersedes: b\n")
    note(project, "b", "The kiln takes 8 hours", "supersedes: a\n")
    assert len(holding(project, "kiln hours")) == 1


def test_git_says_what_held_on_an_earlier_day(project):
    project.git("init", "-q")
    for back, price in ((40, 4), (10, 6)):
        project.write(
            "memory/CANONICAL_prices.md", f"# Prices\n\n- Postage costs {price} pounds\n- [[mugs]]\n"
        )
        project.git("add", ".")
        project.git("commit", "-qm", "Prices", date=time.time() - back * DAY)
    note(project, "mugs", "Mugs ship in pairs")
    note(project, "rumour", "Postage costs 9 pounds")
    now = holding(project, "what postage costs")[0]
    assert (now["text"], now["canonical"], now["since"][:10]) == ("Postage costs 6 pounds", True, day(10))
    assert [one["text"] for one in now["replaced"] + now["linked"]] == [
        "Postage costs 4 pounds",
        "Mugs ship in pairs",
    ]
    assert [one["text"] for one in holding(project, "postage", "--as-of", day(20))] == [
        "Postage costs 4 pounds"
    ]
    assert holding(project, "postage", "--as-of", day(50)) == []
    assert "such as 2026-03-01" in project.run("memory", "facts", "x", "--as-of", "soon", code=1).stderr


def test_json_files_and_procedures_that_the_config_names_are_canonical(project):
    project.write("data/ads.json", json.dumps({"bids": {"ceiling": "40p"}}, indent=1))
    project.write("sops/refunds.md", "# Refunds\n\nRefund within 14 days.\n")
    assert holding(project, "bids ceiling") == []
    project.configure("[paths]\nfacts = ['data/ads.json', 'sops']")
    assert [(f["text"], f["line"]) for f in holding(project, "bids ceiling")] == [("bids › ceiling: 40p", 3)]
    assert holding(project, "refund days")[0]["canonical"]
    project.write("data/ads.json", "{")
    assert "data/ads.json: it is not JSON" in project.run("memory", "facts", "bids").stderr


def test_lint_finds_disagreements_copies_and_drifted_connections(project):
    lines = "- Postage to Ireland costs £6\n- Every order is packed by hand\n- Returns go to the workshop\n"
    project.write("memory/CANONICAL_shop.md", f"# Shop\n\n{lines}")
    project.write("memory/copy.md", fact("The shop", lines))
    note(project, "stale", "Postage to Ireland costs £4")
    note(project, "other", "Postage to France costs £9")
    project.write(".mcp.json", '{"mcpServers": {"stripe": {"command": "x"}}}')
    project.write(
        "reference/connections-registry.md", "# Connections\n\n## MCP servers\n\n- `notion`: notes\n"
    )

    def kinds():
        wanted = ("disagreement", "copied", "connection")
        return [(kind, name) for kind, name, _ in findings(project, code=0) if kind.startswith(wanted)]

    assert kinds() == [
        ("connection-gone", "connections-registry.md"),
        ("connection-unlisted", "connections-registry.md"),
        ("copied-canonical", "copy.md"),
        ("disagreement", "stale.md"),
    ]
    project.run("memory", "retire", "stale")
    assert ("disagreement", "stale.md") not in kinds()


def test_recall_reads_times_typos_and_codes(project):
    note(project, "invoice", "Invoice INV-2041 is overdue", days=9)
    note(project, "kiln", "The kiln needs a new thermostat", days=1)
    note(project, "form", "The contact form is broken", days=5)
    assert recalled(project, "what did I do yesterday") == ["kiln.md"]
    assert recalled(project, "INV2041") == ["invoice.md"]
    assert recalled(project, "thermsotat") == ["kiln.md"]
    assert recalled(project, "farm") == []


def test_the_model_is_suggested_once_when_words_find_little(project):
    note(project, "kiln", "The kiln needs a new thermostat")
    assert project.run("recall", "kiln").stderr == ""
    assert "memory index --semantic" in project.run("recall", "oven repair").stderr
    assert project.run("recall", "oven repair").stderr == ""


def test_a_prompt_brings_a_clear_match_or_a_listed_topic_once(project):
    thread = project.thread(1000)
    project.session(threads=[thread])
    note(project, "old", "Staging emails go to real customers")
    note(project, "mail", "Staging emails go to a trap", "supersedes: old\n")
    note(project, "vat", "Books carry no VAT in the shop")
    project.hook("Stop", thread)
    assert told(project, thread, "why do staging emails go missing") == ""
    project.configure("[recall]\nbefore_answer = true\ntopics = ['VAT']")
    project.hook("Stop", thread)
    assert told(project, thread, "draw a logo for the shop") == ""
    said = told(project, thread, "why do staging emails go missing")
    assert ("a trap (memory/mail.md:1)" in said, "real customers" in said) == (True, False)
    assert told(project, thread, "why do staging emails go missing") == ""
    assert "Books carry no VAT" in told(project, thread, "work out the vat")


def test_insights_keep_only_claims_whose_quotations_are_in_their_sources(project, model):
    for name in "abc":
        note(project, name, f"The payment gateway timed out on {name}")
    claims = [
        {"claim": "The gateway is slow.", "citations": [{"source": "S1", "quote": "gateway timed out"}]},
        {"claim": "It was replaced.", "citations": [{"source": "S2", "quote": "we replaced it"}]},
        {"claim": "Nobody knows.", "citations": []},
    ]
    assert project.json("memory", "insights", "--plain")["themes"] and not model.requests
    model.answer = lambda _: json.dumps({"claims": claims})
    found = project.json("memory", "insights")
    assert ([one["claim"] for one in found["claims"]], found["dropped"]) == (["The gateway is slow."], 2)


@pytest.mark.parametrize(
    ("name", "text", "query", "expected"),
    [
        (
            "a.md",
            "| Plan | Price | Seats |\n|--|--|--|\n| Pro | $59 | 10 |",
            "pro plan",
            "Pro, Price: $59, Seats: 10",
        ),
        ("a.md", "Plan | Price\n--- | ---\nPro | $59", "pro price", "Pro: $59"),
        ("a.md", "- Our refund\n  window is 30 days\n- Mugs break", "refund", "Our refund window is 30 days"),
        ("a.md", "rate: 800\nterms: 30 days", "rate", "rate: 800"),
        (
            "a.json",
            '{"all": [{"plan": "A", "fee": 9}, {"plan": "Big", "fee": 49}]}',
            "big fee",
            "all: plan: Big, fee: 49",
        ),
    ],
)
def test_a_fact_is_given_whole(project, name, text, query, expected):
    project.write(f"facts/{name}", text)
    project.configure("[paths]\nfacts = ['facts']")
    note(project, "rumour", "The Pro plan costs $39")
    assert holding(project, query)[0]["text"] == expected


def test_a_replacement_in_other_words_is_given_whole_or_only_named(project):
    note(project, "old", "The production database is MySQL")
    project.write("memory/new.md", "---\ndescription: The move.\nsupersedes: old\n---\nWe use Postgres.\n")
    assert holding(project, "production database")[0]["text"] == "The move. We use Postgres."
    project.write("memory/CANONICAL_prices.md", "---\nsupersedes: gone\n---\n# Prices\nMugs cost 9.\n")
    note(project, "gone", "The standup is at ten")
    note(project, "live", "The standup is at nine")
    texts = [one["text"] for one in holding(project, "standup")]
    assert texts == ["The standup is at nine", "See Prices; no line of it names this."]


def test_a_line_dates_from_its_own_commit_also_after_a_move(project):
    project.git("init", "-q")
    text = f"---\ncreated: {day(50)}\n---\n- Invoices are due in 30 days\n"
    for back, more in ((40, ""), (20, "- The late fee is 5%\n")):
        project.write("CANONICAL_terms.md", text + more)
        project.git("add", ".")
        project.git("commit", "-qm", "Terms", date=time.time() - back * DAY)
    project.git("mv", "CANONICAL_terms.md", "CANONICAL_money.md")
    project.git("commit", "-qm", "Move")
    assert [holding(project, query)[0]["since"][:10] for query in ("invoices", "late fee")] == [
        day(50),
        day(20),
    ]
    assert [len(holding(project, "late fee", "--as-of", day(back))) for back in (30, 10)] == [0, 1]


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("The team standup is at 9:30", "The team standup is at 10:00", 1),
        ("The team standup is at 9:30", "The team standup is at 09:30", 0),
        ("The cache TTL is 5 minutes", "The cache TTL is 1 hour", 1),
        ("The cache TTL is 60 min", "The cache TTL is 1h", 0),
        ("The upload limit is 10 MB", "The upload limit is 2GB", 1),
        ("# Acme\n- Day rate: $800", "# Globex\n- Day rate: $950", 0),
        ("# Acme\n- Day rate: $800", "# Acme\n- Day rate: $950", 1),
    ],
)
def test_values_disagree_only_on_one_subject(project, one, other, count):
    for name, text in (("one", one), ("other", other)):
        project.write(f"memory/{name}.md", text)
    assert [kind for kind, _, _ in findings(project, code=0)].count("disagreement") == count


def test_a_topic_is_found_in_a_heading_and_in_any_form(project):
    thread = project.thread(1000)
    project.session(threads=[thread])
    project.write("memory/CANONICAL_shop.md", "# Shop\n## Refunds\nWithin 14 days.\n## Post\nBy courier.\n")
    project.configure("[recall]\nbefore_answer = true\ntopics = ['refunds', 'post office']")
    project.hook("Stop", thread)
    assert told(project, thread, "write a blog post") == ""
    said = told(project, thread, "can this customer get a refund?")
    assert ("14 days" in said, "courier" in said) == (True, False)


def test_of_two_statements_that_match_alike_the_newer_comes_first(project):
    project.write("memory/project_a.md", "---\ndate: 2024-01-01\n---\nA crate costs 4.50.\n")
    project.write(
        "memory/project_b.md", "---\ndate: 2026-01-01\n---\nA crate costs 6.00 since wood got dearer.\n"
    )
    assert "6.00" in project.json("memory", "facts", "crate", "costs")["facts"][0]["text"]


OLD, NEW = "A crate costs 4.50.", "A crate costs 6.00 since wood got dearer."


@pytest.mark.parametrize(
    "notes",
    [
        {"prices": f"- 2024-01-01: {OLD}\n- 2025-01-01: {NEW}\n- 2099-01-01: A crate costs 9."},
        {"prices": f"## 1 Jan 2024\n{OLD}\n## 1 Jan 2025\n{NEW}"},
        {"prices": f"{OLD}\n\nUpdate 2025-01-01: {NEW}"},
        {
            "2024-01-01-old": f"# Crate costs\n{OLD}",
            "2025-01-01-mill": f"The mill wrote to us again in the autumn about all of its prices: {NEW}",
            "tea": "Tea is at four.\nMilk is extra.\nNo dogs.",
        },
        {"2025-01-01-crates": NEW, "2024-01-01-crates": OLD},
        {"b": f"**Updated:** 2025-01-01\n\n{NEW}", "a": f"Created on 2024-01-01\n\n{OLD}"},
        {"a": f"---\ntitle: Crate costs\ndescription: Crate costs\ndate: 2025-01-01\n---\n{NEW}"},
    ],
)
def test_the_newer_statement_holds_wherever_its_day_is_written(project, notes):
    for name, text in notes.items():
        project.write(f"memory/{name}.md", text)
    first = holding(project, "crate", "costs")[0]
    assert (first["text"].endswith(NEW), first["since"][:10]) == (True, "2025-01-01")
