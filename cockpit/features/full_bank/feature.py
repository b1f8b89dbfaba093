"""The full bank, which sends what a thread learned to each place that should hold it."""

from cockpit.features.record import CommandPlace, Feature

FEATURE = Feature(
    commands=[CommandPlace("bank-full", "Called by skills", "cockpit.cli.bank_full")],
)
