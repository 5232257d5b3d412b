"""A game's review from one side alone, which takes half as long as both."""

from collections.abc import Iterable

from counterplay.broodwar.game import Game
from counterplay.library import Library
from counterplay.review import Review, review_game


def seen_from(game: Game, names: Iterable[str | None], library: Library) -> list[Review]:
    """The reviews for a game's page, beginning with that of the first of these names who plays in it.

    In a duel, the opponent's is an outline: what the map shows of him, without forecasts.
    """
    people = [each.name for each in game.players if not each.slot.computer]
    viewer = next((name for name in (*names, *people) if name in people), None)
    own, *namesakes = review_game(game, viewer, library=library)
    if namesakes or not (own.reads and (rival := own.opponent) and rival.playback):
        return sorted(review_game(game, library=library), key=lambda each: each.player.name != viewer)
    return [own, Review(game, rival, own.player, own.until, saw=rival.playback.saw, attacks=own.attacked)]
