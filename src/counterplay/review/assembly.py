"""From a game to its reviews."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from counterplay.broodwar import bundled
from counterplay.broodwar.forecasting import Opponent
from counterplay.broodwar.game import Game, Player, read_game
from counterplay.broodwar.replay.reader import ReplaySource
from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.library import Library
from counterplay.review import scouting
from counterplay.review.moments import moments
from counterplay.review.result import Read, Review
from counterplay.sources.past import ladder
from counterplay.strategy.history import History
from counterplay.strategy.model import Model


def review_game(
    game: Game | ReplaySource,
    player: str | None = None,
    *,
    model: Model | None = None,
    library: Library | None = None,
) -> list[Review]:
    """Go through a game from each player's side, in the lobby's order.

    `game` is a `Game`, or a replay as `read_game` takes it. With `player`, only he is reviewed; letter case
    does not count. `model` makes the forecasts, in place of the bundled one. They start from how the earlier
    games of `library` were played; by default that is the usual library, if there is one.
    """
    game = game if isinstance(game, Game) else read_game(game)
    people = people_in(game, player)
    history = _ladder(game, library)
    return [_review(game, each, model, history) for each in people]


def reads_of(game: Game, player: Player, *, library: Library | None = None) -> Iterator[Read]:
    """The reads of a duellist's review, one by one, for whoever needs only the first of them."""
    return _reads(game, player, None, _ladder(game, library))


def people_in(game: Game, name: str | None = None) -> list[Player]:
    """Those who can be reviewed, or he of them who has this name. It is an error if there is nobody."""
    people = [each for each in game.players if not each.slot.computer]
    if not people:
        raise InputError(f"{game.file}: has nobody to review, as no person built anything in it")
    if name is None:
        return people
    exactly = [each for each in people if each.name == name]
    if found := exactly or [each for each in people if each.name.casefold() == name.casefold()]:
        return found
    names = [each.name for each in people]
    advice = did_you_mean(name, names) or f" There are {', '.join(map(repr, names))}."
    raise UsageError(f"{game.file}: no player is called {name!r}.{advice}")


def _review(game: Game, player: Player, model: Model | None, history: History | None) -> Review:
    rival = _rival(game, player)
    own, enemy = player.playback, rival.playback if rival else None
    missing = [f"There is no forecast: {game.no_forecast}."] if game.no_forecast else []
    if own is None:
        missing.append("The library kept only this game's first orders. Ingest its file again for the rest.")
    missing += dict.fromkeys(note for side in (own, enemy) if side for note in side.missing)
    review = Review(game, player, rival, own.until if own else 0, missing=tuple(missing))
    if not (rival and own and enemy and own.has_sight):
        return review

    faction, reads = bundled.rulebook().catalog.factions[rival.race], _reads(game, player, model, history)
    first_attack = enemy.attacks[0].frame if enemy.attacks else own.until + 1
    review = replace(
        review,
        looks=own.looks,
        saw=own.saw,
        reads=tuple(each._replace(attack=None) if each.frame >= first_attack else each for each in reads),
        missed=tuple(scouting.missed(own, enemy, faction)),
        attacks=own.attacks,
        attacked=enemy.attacks,
    )
    return replace(review, moments=moments(review, own, enemy))


def _reads(game: Game, player: Player, model: Model | None, history: History | None) -> Iterator[Read]:
    rival, own = _rival(game, player), player.playback
    if not (rival and rival.matchup and rival.playback and own and own.has_sight):
        return iter(())
    enemy, faction = rival.playback, bundled.rulebook().catalog.factions[rival.race]
    # Sight is an estimate, so a sighting may come a little sooner than the game allows.
    new_opponent = partial(
        Opponent, rival.matchup, era=game.era, model=model, history=history, strict=False, compiled=False
    )
    return scouting.reads(own, player.start, enemy, faction, None if game.no_forecast else new_opponent)


def _rival(game: Game, player: Player) -> Player | None:
    """The other player, if the game is a duel between people."""
    people = (each for each in game.players if each is not player and not each.slot.computer)
    return next(people, None) if player.matchup else None


def _ladder(game: Game, library: Library | None) -> History | None:
    return None if game.no_forecast else ladder(library, before=game)
