"""Which labels a player means by his words: `2hatch mutas`, `two hatch mutalisk`, or `muta` for them all."""

import re
from collections.abc import Iterator
from functools import cache

from counterplay.broodwar import bundled
from counterplay.errors import did_you_mean
from counterplay.library.records import LABELLINGS
from counterplay.strategy.game.catalog import folded

_WORD = re.compile(r"\d+(?:\.\d)?|[^\W\d_]+")
_NUMBERS = {word: str(n) for n, word in enumerate(("one", "two", "three", "four", "five", "six"), 1)}
_SHORTHAND = _NUMBERS | {
    "hat": "hatch",
    "fac": "fact",
    "fe": "expand",
    "expo": "expand",
    "ffe": "forge expand",
}
_ROUNDS = ("build", "plan"), ("opening", "strategy")


def labels_meant(typed: str, labelling: str | None = None) -> dict[str, list[str]]:
    """The labels that some words name, by labelling. Nothing if they name none.

    A whole name goes before a part of one, and `labelling` before the others.
    """
    words = _words(typed)
    for names in [(labelling,)] * bool(labelling) + list(_ROUNDS):
        known = [(name, label) for name, label in _labels() if name in names]
        found = [each for each in known if folded(typed) == folded(each[1]) or words == _words(each[1])]
        if found := found or [each for each in known if words.strip() and words in _words(each[1])]:
            return {name: [label for its, label in found if its == name] for name, _ in found}
    return {}


def advice(typed: str, labelling: str | None = None) -> str:
    """A sentence for words that name no label."""
    own = ", ".join(label for name, label in _labels() if name == labelling)
    return did_you_mean(typed, (label for _, label in _labels())) or (own and f" There are: {own}.")


def labels_by_labelling() -> dict[str, list[str]]:
    """All that can be searched for."""
    return {name: [label for its, label in _labels() if its == name] for name in LABELLINGS}


@cache
def _labels() -> list[tuple[str, str]]:
    rules = list(map(bundled.rulebook().rules, bundled.rulebook().catalog.factions.values()))
    spans = ((name, each, each.spans[name]) for name in LABELLINGS for each in rules if name in each.spans)
    return list(dict.fromkeys((name, label) for name, each, span in spans for label in each.labels[span]))


def _words(text: str) -> str:
    """With each item under its key, and a space around each word."""
    spelt_out = " ".join(_SHORTHAND.get(word, word) for word in _WORD.findall(text.casefold()))
    return f" {' '.join(_keyed(spelt_out.split()))} "


def _keyed(words: list[str]) -> Iterator[str]:
    factions = bundled.rulebook().catalog.factions.values()
    while words:
        for length in 2, 1:
            name = " ".join(words[:length])
            items = (each.find(name) for each in factions) if name.replace(" ", "").isalpha() else ()
            if (item := next(filter(None, items), None)) or length == 1:
                yield item.key if item else name
                words = words[length:]
                break
