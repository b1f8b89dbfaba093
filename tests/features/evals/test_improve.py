"""The loop and its statistics, with runs that are drawn at random."""

import itertools
import random
from types import SimpleNamespace

import pytest

from cockpit.agents.claude.eval_cases import Case
from cockpit.features.evals import improve
from cockpit.features.evals.improve import Allowed, Experiment, Loop, ProposedEdit
from cockpit.features.evals.measure import CaseRun, Measurement, difference

CASES = [Case(f"n{number}", "Go", {}, []) for number in range(12)]
PLENTY = Allowed(dollars=1000, tries=10, minutes=1000, size=1000)


def loop(seed, chance, edits=None, allowed=PLENTY):
    draw = random.Random(seed).random

    def measure(cases, given, dollars, seconds):
        runs = [CaseRun(c.name, float(draw() < chance(c, given["f"]))) for c in cases for _ in range(3)]
        return Measurement(runs, 1.0)

    edits = iter(edits or (ProposedEdit(f"Edit {number}.") for number in itertools.count()))
    start = Experiment("f", "", "Start.", "Start.")
    return Loop(start, CASES, {}, allowed, measure, lambda _: next(edits), id, id).run()


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.8])
def test_pure_noise_wins_at_most_five_times_in_a_hundred(rate):
    assert sum(loop(seed, lambda case, text: rate).has_won for seed in range(100)) <= 5


def test_a_real_gain_is_mostly_found():
    wins = sum(loop(seed, lambda case, text: 0.9 if "Edit 4" in text else 0.2).has_won for seed in range(100))
    assert wins >= 90


def test_the_interval_holds_the_true_change():
    draw, held = random.Random(0).random, 0
    for _ in range(400):
        sides = [[CaseRun(c.name, float(draw() < p)) for c in CASES[:4] * 3] for p in (0.4, 0.6)]
        low, high = difference(*(Measurement(side, 0) for side in sides)).interval
        held += low <= 0.2 <= high
    assert held >= 380


def test_a_case_that_failed_on_one_side_does_not_tilt_the_verdict():
    before = Measurement([CaseRun("easy", 1), CaseRun("hard", 0)] * 20, 0)
    after = Measurement([CaseRun("easy", 1), CaseRun("hard", None)] * 20, 0)
    assert difference(before, after)[:2] == ("cannot tell", 0)


@pytest.mark.parametrize(
    ("limit", "reason"), [({"dollars": 7}, "money"), ({"tries": 2}, "tries"), ({"minutes": 0.1}, "time")]
)
def test_it_stops_at_each_budget(limit, reason, monkeypatch):
    monkeypatch.setattr(improve, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    done = loop(0, lambda case, text: 0.5, allowed=(allowed := PLENTY._replace(**limit)))
    assert reason in done.stopped and done.cost <= allowed.dollars and len(done.tries) <= 3


def test_an_edit_that_is_too_large_misplaced_or_repeated_is_not_measured():
    edits = [
        ProposedEdit("x" * 1000),
        ProposedEdit("b", "Absent"),
        ProposedEdit("Fine."),
        ProposedEdit("Fine."),
    ]
    done = loop(0, lambda case, text: 0, edits, PLENTY._replace(tries=4))
    assert [one.outcome[:7] for one in done.tries] == ["refused", "refused", "dropped", "refused"]
