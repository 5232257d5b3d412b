"""Whatever is typed as an observation is refused with a message, or gives a forecast that holds together."""

import json
import math
import os
import random

import pytest

import counterplay as cp
from counterplay.broodwar import CLOCK, bundled

INPUTS = int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 1500))
VERBS = [""] * 8 + ["no ", "no ", "my ", "killed ", "cancelled ", "ordered:", "destroyed "]
NUMBERS = [""] * 10 + ["0 ", "1 ", "2 ", "3x ", "4 ", "6 ", "9 ", "12 ", "12", "30 ", "200 ", "999 ", "٣ "]
PLACES = [""] * 8 + ["?", " main", " at his natural", " proxy", " here", " in my base?"]
SHARES = [""] * 12 + [" 0%", " 1%", " 40%", " 99.9%", " 100%", " 999%"]
ODD_TIMES = ["0:00", "1f", "16777215f", "16777216f", "3:60", "99:59:59", "1.5min", "210", "1e9s", "-1:00"]
NOISE = [*"@%?:#.x -\0\n\t'\"\\²İ٣여\ud800\u202e", "", "9" * 300, " by ", " at ", "#0", "#99", "s"]


def typed(rng, factions):
    name = rng.choice(rng.choice(factions))
    time = rng.choice(ODD_TIMES) if rng.random() < 0.1 else CLOCK.text(rng.randrange(500, 15_000))
    parts = VERBS, NUMBERS, [name], PLACES, SHARES, ["@"] * 5 + [" by ", " at "], [time]
    text = "".join(map(rng.choice, parts))
    for _ in range(rng.choice([0, 0, 0, 0, 1, 3])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(NOISE) + text[at + rng.choice([0, 1, 4]) :]
    return text


def check(opponent, rng):
    frame = rng.choice([0, rng.randrange(20_000), *(each.frame for each in opponent.observations[-1:])])
    forecast = opponent.forecast(frame)
    for odds in forecast.labels.values():
        assert min(odds.values()) >= 0 and math.isclose(sum(odds.values()), 1, abs_tol=1e-3)
    if rng.random() < 0.2:
        json.dumps(forecast.to_dict(), allow_nan=False)
        item = rng.choice(rng.choice(opponent.factions).items).key
        assert 0 <= forecast.within(item, 1000) <= forecast.within(item, 3000) + 1e-6 <= 1 + 2e-6
    if rng.random() < 0.03:
        json.dumps(cp.advise(opponent, frame).to_dict(), allow_nan=False)


@pytest.mark.parametrize("strict", [True, False])
def test_typed_evidence(strict):
    rng, taken = random.Random(strict), 0
    names = {name[0]: [*each.names()] for name, each in bundled.rulebook().catalog.factions.items()}
    for number in range(INPUTS // 2):
        if number == 0 or rng.random() < 0.1:
            his, mine, said = rng.choice("ZTPZTPR"), rng.choice("ZTP"), []
            opponent = cp.Opponent(f"{his}v{mine}", era=rng.choice([None, "classic"]), strict=strict)
            factions = [names[race] for race in "ZTP" + his.strip("R") * 12 + mine]
        said.append(typed(rng, factions))
        before = opponent.observations, dict(opponent.own), opponent.factions
        try:
            try:
                opponent.observe(said[-1])
            except cp.UsageError as error:
                assert len(str(error)) < 1500
                assert (opponent.observations, opponent.own, opponent.factions) == before, "it was refused"
            else:
                taken += 1
                check(opponent, rng)
        except Exception as error:
            error.add_note(f"{his}v{mine}, after {said!a}")
            raise
    assert taken > INPUTS / 10
