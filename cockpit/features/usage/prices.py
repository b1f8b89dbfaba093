"""What tokens would have cost at API prices. The prices ship with genai-prices, so this works offline."""

import functools
from collections import defaultdict
from datetime import UTC, date, datetime, time
from decimal import Decimal

from genai_prices import Usage, calc_price
from genai_prices.types import TieredPrices

from cockpit.agents.index.catalog import Sources
from cockpit.agents.index.database import Database
from cockpit.agents.index.totals import counted_replies
from cockpit.agents.transcript import QUARTER_HOUR, Reply
from cockpit.base.files.dates import local_day
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.tokens import UNFILED

Estimates = dict[tuple[date, str], float | None]
"""Dollars for each day and session, or None where a model's price is unknown."""


@functools.cache
def _prices(model: str, day: date) -> list[Decimal | TieredPrices] | None:
    """The price of a million tokens: input, output, cache reads, cache writes, and writes for an hour.

    It is None if the model is unknown. The library would take too long to price each reply itself.
    """
    moment = datetime.combine(day, time(12), UTC)
    # Only through Bedrock does a model's name hold its maker's, as in "us.anthropic.claude-…".
    provider = "aws" if "anthropic." in model else None
    try:
        found = calc_price(Usage(), model, provider_id=provider, genai_request_timestamp=moment).model_price
    except LookupError:
        return None
    if found.input_mtok is None or found.output_mtok is None:
        return None
    # A kind with no price of its own costs what the kind that includes it does.
    written = found.cache_write_mtok or found.input_mtok
    read = found.cache_read_mtok or found.input_mtok
    return [found.input_mtok, found.output_mtok, read, written, found.cache_write_1h_mtok or written]


def _at_size(price: Decimal | TieredPrices, size: int) -> float:
    """Some models cost more for every token of a call whose prompt is above some size."""
    if isinstance(price, TieredPrices):
        return float(next((tier.price for tier in reversed(price.tiers) if size > tier.start), price.base))
    return float(price)


def _dollars(reply: Reply, day: date) -> float | None:
    size = reply.input + reply.cache_creation + reply.cache_read
    if not size + reply.output:
        return 0
    prices = _prices(reply.model, day)
    if prices is None:
        return None
    for_an_hour = min(reply.cached_for_an_hour, reply.cache_creation)
    counts = reply.input, reply.output, reply.cache_read, reply.cache_creation - for_an_hour, for_an_hour
    return sum(count * _at_size(price, size) for count, price in zip(counts, prices, strict=True)) / 1e6


def estimate(survey: Survey, first: date, last: date, *, everywhere: bool = False) -> Estimates:
    """The price of every agent's tokens from the first day to the last."""
    threads = survey.threads.known() if everywhere else survey.own_threads()
    day_of = functools.cache(lambda quarter: local_day(quarter * QUARTER_HOUR))

    def add_up(database: Database, sources: Sources) -> Estimates:
        prices: defaultdict[tuple[date, str], list[float | None]] = defaultdict(list)
        every, filed = list(sources.values()), set(filter(survey.payer_of, threads))
        for source, replies in counted_replies(database, every, every, filed):
            for reply in replies:
                if first <= (day := day_of(int(reply.ts) // QUARTER_HOUR)) <= last:
                    payer = survey.billed_to(source.thread, reply.ts)
                    if everywhere or payer is not None:
                        prices[day, payer or UNFILED].append(_dollars(reply, day))
        return {key: None if None in parts else sum(filter(None, parts)) for key, parts in prices.items()}

    return survey.threads.index.ask(threads, add_up)
