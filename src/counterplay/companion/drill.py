"""The drill: from what a scout saw in a stored game, name the plan. The model answers from the same."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

import msgspec

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.game import Game, Player
from counterplay.errors import UsageError
from counterplay.library import Library
from counterplay.library.conditions import Clause, all_of
from counterplay.library.index import DUELS
from counterplay.library.saved import Saved
from counterplay.review.assembly import reads_of
from counterplay.review.result import Read

LAST_LOOK = CLOCK.frames("5:00")
GIVEN_AWAY = 0.95
"""A question stops before the sighting that makes the model this sure."""
_MOST_TRIES = 12
_HAS_A_PLAN = Clause("plan IS NOT NULL AND last_frame > ?", (LAST_LOOK,))


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    game: Game
    seat: int
    """The place, among the game's players, of the one whose plan is asked for."""
    reads: tuple[Read, ...]
    """What the other's scouts had seen."""

    @property
    def rival(self) -> Player:
        return self.game.players[self.seat]

    @property
    def scout(self) -> Player:
        return self.game.players[1 - self.seat]

    @property
    def frame(self) -> int:
        return self.reads[-1].frame

    @property
    def odds(self) -> Mapping[str, float]:
        """The model's, the likeliest first."""
        return self.reads[-1].labels["plan"]

    @property
    def choices(self) -> list[str]:
        """Every plan of the matchup, in an order that tells nothing."""
        return sorted(self.odds, key=str.casefold)


class Attempt(msgspec.Struct, frozen=True):
    game: str
    seat: int
    guess: str
    model: str
    """The model's likeliest."""
    truth: str


class Scorecard(Saved):
    FILE = "drills.json"
    attempts: list[Attempt] = msgspec.field(default_factory=list)
    """The oldest first."""

    @property
    def own(self) -> int:
        return sum(each.guess == each.truth for each in self.attempts)

    @property
    def model(self) -> int:
        return sum(each.model == each.truth for each in self.attempts)

    def attempt(self, game: str, seat: int) -> Attempt | None:
        return next((each for each in self.attempts if (each.game, each.seat) == (game, seat)), None)


def question(library: Library, game_id: str, game: Game, seat: int) -> Question | None:
    """None if that player's plan was not settled, or nothing of his was scouted before it was plain."""
    if game.no_forecast or seat not in (0, 1) or not game.players[seat].plan:
        return None
    early = takewhile(_is_open, reads_of(game, game.players[1 - seat], library=library))
    reads = tuple(each for each in early if each.is_scouted)
    return Question(game_id, game, seat, reads) if any(each.news for each in reads) else None


def _is_open(read: Read) -> bool:
    return read.frame <= LAST_LOOK and max(read.labels["plan"].values()) < GIVEN_AWAY


def draw(library: Library, matchup: str | None = None) -> Question | None:
    """One at random, from a game that he has not been shown. `matchup` names the opponent first."""
    shown = {each.game for each in Scorecard.read(library.path).attempts}
    wanted = bundled.rulebook().catalog.matchup(matchup).faction.name if matchup else None
    with library.index() as index:
        where = all_of([DUELS, _HAS_A_PLAN, index.where({"matchup": matchup})])
        games = [game for (game,) in index.counts(["id"], where) if game not in shown]
    for game_id in random.sample(games, min(len(games), _MOST_TRIES)):
        game = library.game(game_id)
        seats = [seat for seat, each in enumerate(game.players) if wanted in (None, each.race)]
        if found := question(library, game_id, game, random.choice(seats)):
            return found
    return None


def answer(library: Library, asked: Question, guess: str) -> None:
    """Put a guess on the scorecard. Only the first at each question counts."""
    if guess not in asked.odds:
        raise UsageError(f"{guess!r} is not among the choices: {', '.join(asked.choices)}")
    truth = asked.rival.plan or ""
    with Scorecard.changing(library.path) as card:
        if not card.attempt(asked.id, asked.seat):
            card.attempts.append(Attempt(asked.id, asked.seat, guess, next(iter(asked.odds)), truth))


def start_over(library: Library) -> None:
    with Scorecard.changing(library.path) as card:
        card.attempts.clear()
