"""An exported model beside Python, on random games."""

import random
from collections import Counter
from dataclasses import astuple

import numpy as np
from bots.support_games import RandomGame

from counterplay import bots

TOLERANCE = 0.001


class Comparison:
    """Asks both sides about one game after another, and keeps the largest differences."""

    def __init__(self, header):
        self.header, self.worst, self.frames_apart = header, Counter(), Counter()
        self.counts_apart = Counter()

    def compare(self, games):
        asked = [each for game in games for each in self._questions(game)]
        for (line, check), answer in zip(asked, self.header.run(line for line, _ in asked), strict=True):
            if check:
                check(answer)
                assert all(gap < TOLERANCE for gap in self.worst.values()), (line, answer, self.worst)

    def _questions(self, game):
        rng, model, items = game.rng, self.header.model, self.header.items
        frame = game.frame + rng.choice([0, 0, rng.randrange(model.catalog.horizon // 3)])
        forecast = game.opponent.forecast(frame)
        yield from ((line, None) for line in game.lines)
        yield f"forecast {frame}", lambda answer: self._labels(game.opponent, forecast, answer)
        for place, name in enumerate(model.rulebook.labellings):
            yield f"labelling {place}", lambda answer, name=name: self._labelling(forecast, name, answer)
        for key, timing in rng.sample([*forecast.timings.items()], min(len(forecast.timings), 12)):
            yield f"timing {items.index(key)}", lambda answer, timing=timing: self._timing(timing, answer)

        key, timing = rng.choice([*forecast.timings.items(), *[*forecast.threats.items()] * 10])
        span, q = rng.randrange(model.catalog.horizon), rng.choice([0.02, 0.25, 0.75, 0.98])
        yield f"ready {items.index(key)}", lambda answer: self._timing(timing.ready, answer)
        yield f"quantile {items.index(key)} |{q}", lambda answer: self._quantile(timing, q, *answer)
        predicates = [bots.going(key, span, model=model), bots.ready(key, span, model=model)]
        predicates.append(bots.warning(key, span, span // 4, model=model))
        if model.catalog.name == "Brood War":
            predicates += [bots.next_tier(span), bots.needs_detection(span)]
        expected = [each.question(forecast) for each in predicates]
        yield f"within {items.index(key)} {span}", lambda answer: self._note("predicates", expected, answer)
        if model.catalog.name == "Brood War":
            rushes = [
                bots.rush(),
                bots.rush(pressure=True),
                bots.worker_rush(),
                bots.bunker_rush(),
                bots.gas_steal(),
            ]
            chances = [each.question(forecast) for each in rushes]
            yield "rushes", lambda answer: self._note("predicates", chances, answer)
        for key, count in forecast.army(frame + span).items():
            yield (
                f"army {items.index(key)} {frame + span}",
                lambda answer, count=count: self._count(count, answer),
            )

    def _count(self, count, answer):
        """A chance that lies just at a quantile may fall on either side of it."""
        apart = np.abs(np.subtract(astuple(count), answer))
        self.counts_apart[apart.max() > 0] += 1
        assert apart.max() <= 1

    def _labels(self, opponent, forecast, answer):
        factions = [[*self.header.model.catalog.factions].index(each.name) for each in opponent.factions]
        assert answer[:2] == [forecast.frame, factions[0] if len(factions) == 1 else -1]
        expected = self.header.in_order(forecast)
        assert [each == 0 for each in expected] == [each == 0 for each in answer[2:]]
        self._note("labels", expected, answer[2:])

    def _labelling(self, forecast, name, answer):
        assert answer[0] == (name in forecast.settled)
        if odds := forecast.labels.get(name):
            self._note("labels", [max(odds.values())], [odds[self.header.labels[int(answer[1])][1]]])

    def _timing(self, timing, answer):
        self._note("timings", [timing.probability, timing.already], answer)
        assert answer[2:4] == [timing.known, timing.earliest]
        for q, expected, frame in zip(
            (0.1, 0.5, 0.9), (timing.low, timing.median, timing.high), answer[4:], strict=True
        ):
            if expected == frame:
                self.frames_apart[0] += 1
            else:
                self._quantile(timing, q, frame)

    def _quantile(self, timing, q, frame):
        """Where a distribution is flat, frames far apart are the same quantile, so the share is compared."""
        if frame < 0 or timing.median is None:
            self._note("timings", [timing.probability], [0])
            return
        self.frames_apart[min(abs(timing.quantile(q) - int(frame)), 2)] += 1
        before, by = timing.by(int(frame) - 1) if frame else 0, timing.by(int(frame))
        self._note("quantiles", [np.clip(q * timing.probability, before, by)], [q * timing.probability])

    def _note(self, kind, expected, found):
        gaps = [abs(one - other) for one, other in zip(expected, found, strict=False)]
        assert not any(gap != gap for gap in gaps)
        self.worst[kind] = max([self.worst[kind], *gaps])


def agree(header, count):
    rng, comparison = random.Random(6), Comparison(header)
    for start in range(0, count, 200):
        games = (
            RandomGame(header, rng).play(rng.choice([0, 1, 3, 8, 20, 60])) for _ in range(count - start)[:200]
        )
        comparison.compare(games)
    print(
        dict(comparison.worst), "quantiles by frames apart (2 is 2 or more):", dict(comparison.frames_apart)
    )
    assert comparison.frames_apart[2] < 0.01 * comparison.frames_apart.total()
    assert comparison.counts_apart[True] <= 0.01 * comparison.counts_apart.total()
