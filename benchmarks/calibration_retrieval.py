"""How often a prompt brings up the row that it should, beside simpler methods and ideas that were tried."""

import tomllib
from pathlib import Path

import msgspec

from cockpit.features.calibration import embedder, meaning, phrasings, rows
from cockpit.features.calibration.expansion import Expansion, apply_expansion
from cockpit.features.calibration.matching import MOST, scores_for
from cockpit.features.calibration.records import Preference
from cockpit.features.calibration.store import reading, writing

FLOOR = 0.4


def read(name):
    return next(
        iter(tomllib.loads((Path(__file__).parent / "preferences" / f"{name}.toml").read_text()).values())
    )


def fill(specs, kinds=("phrasings", "examples")):
    """Replace the store's rows. Returns each one's key by its id."""
    with writing() as store:
        for row in store.all(Preference):
            rows.purge(store, row)
        return {
            rows.add(
                store,
                Preference(spec["content"], "correction", 0.6, keywords=", ".join(spec["keywords"])),
                [text for kind in kinds for text in spec[kind]],
                rows.ANALYSER,
            ).id: spec["key"]
            for spec in specs
        }


def rates(prompts, score):
    """The share of related prompts that get their row, and of unrelated ones that get any."""
    found, alarms = [], []
    for prompt in prompts:
        scores = score(prompt)
        given = [key for key in sorted(scores, key=scores.get, reverse=True)[:MOST] if scores[key] >= FLOOR]
        found.append(prompt["rows"][0] in given) if prompt["rows"] else alarms.append(bool(given))
    return sum(found) / len(found), sum(alarms) / len(alarms)


def by_hand(model, which="held_out"):
    """Rates for rows that were typed by hand, before and after their expansion."""
    specs, prompts = read("by_hand"), read(f"by_hand_{which}")
    keys = fill(specs, ())

    def measured(loaded):
        with reading() as store:
            nearness = embedder.nearness(store, loaded)
            return rates(
                prompts, lambda p: {keys[r]: s for r, s in scores_for(store, p["text"], nearness).items()}
            )

    yield "As typed", measured(None)
    more = {spec["key"]: msgspec.convert(spec, Expansion) for spec in read("by_hand_expanded")}
    with writing() as store:
        for row, key in keys.items():
            apply_expansion(store, rows.get(store, row), more[key])
    yield "Expanded, by words", measured(None)
    meaning.backfill(model)
    yield "Expanded, with the model", measured(model)


def measure(model):
    """Yields each method's name, with its rates on the tuning prompts and on those set aside."""
    specs, sets = read("rows"), (read("tuning"), read("held_out"))

    def both(score):
        return [rates(prompts, score) for prompts in sets]

    keys = fill(specs)
    meaning.backfill(model)

    def matcher(store, loaded):
        nearness = embedder.nearness(store, loaded)
        return lambda text: {keys[row]: score for row, score in scores_for(store, text, nearness).items()}

    with reading() as store:
        ours, words = matcher(store, model), matcher(store, None)
        yield "**Cockpit**", both(lambda prompt: ours(prompt["text"]))
        yield "Cockpit without the model", both(lambda prompt: words(prompt["text"]))

    ids = {key: row for row, key in keys.items()}
    with writing() as store:
        ours = matcher(store, model)
        followed = [(p["text"], key) for p in sets[0] for key in p["rows"] if ours(p["text"])[key] >= FLOOR]
        for text, key in followed:
            phrasings.learn(store, rows.get(store, ids[key]), text)
    meaning.backfill(model)
    with reading() as store:
        ours = matcher(store, model)
        yield (
            "Cockpit, having learned from the tuning prompts",
            [None, rates(sets[1], lambda p: ours(p["text"]))],
        )
