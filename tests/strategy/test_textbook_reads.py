"""The bundled model says what any strategy guide says."""

import tomllib
from pathlib import Path

import pytest

import counterplay as cp

READS = tomllib.loads(Path(__file__).with_name("textbook_reads.toml").read_text("utf-8"))
RANGES = {"likely": (0.6, 1), "possible": (0.25, 1), "unlikely": (0, 0.25)}


def chance(forecast, claim):
    if ": " in claim:
        labelling, word = claim.split(": ")
        return min(sum(odds for label, odds in forecast.labels[labelling].items() if word in label), 1)
    item, time = claim.split(" by ")
    return forecast.timing(item).by(time)


def broken_claims(read, model=None):
    opponent = cp.Opponent(read["matchup"], model=model, compiled=False)
    opponent.observe(*read["seen"])
    forecast = opponent.forecast(max(each.frame for each in opponent.observations))
    return [
        f"{claim} is {word}, not {chance(forecast, claim):.0%}"
        for word, (low, high) in RANGES.items()
        for claim in read.get(word, ())
        if not low <= round(chance(forecast, claim), 6) <= high
    ]


@pytest.mark.parametrize("name", READS)
def test_a_player_would_sign_the_read(name, request):
    if not READS[name].get("holds", True):
        request.applymarker(pytest.mark.xfail(reason="the bundled model falls short here", strict=False))
    assert not broken_claims(READS[name])
