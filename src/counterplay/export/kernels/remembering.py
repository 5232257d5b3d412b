"""The lines of a memory file, as `docs/formats.md` has them. Each language opens the file and splits them."""

from dataclasses import dataclass
from typing import NamedTuple

from counterplay.bots.kernels import FIRST_LAYERS, LAYERS, NO_LATER, recall_bound, stored_bound
from counterplay.bots.memory_file import FORMAT_VERSION, KEPT_GAMES, MOST_PLAYED
from counterplay.export.kernels.asking import clamped, infer
from counterplay.export.kernels.structs import ForecastPart, GameTables, OpponentState
from counterplay.export.kernels.telling import only_candidate
from counterplay.strategy.inference.bounds import clear, reconcile
from counterplay.strategy.inference.labels import tilt_of, with_game
from counterplay.strategy.inference.observations import collect
from counterplay.strategy.inference.structs import NEVER, NONE, Bounds

IS_WHOLE, IS_DAMAGED, IS_NEWER = range(3)
NO_NUMBER = -1_000_000_000


class Lines(NamedTuple):
    """A file that is read or written line by line."""

    word_count: int


@dataclass
class Tally:
    """What a file holds: how many games were ever added, and how many are kept."""

    played: int
    games: int


def next_line(lines: Lines) -> bool:
    """False at the end, or if it is not a few words of ASCII with single spaces."""
    raise NotImplementedError


def is_word(lines: Lines, at: int, word: str) -> bool:
    raise NotImplementedError


def number_at(lines: Lines, at: int, may_be_negative: bool) -> int:
    """Of up to eight digits, or NO_NUMBER."""
    raise NotImplementedError


def is_ending(lines: Lines) -> bool:
    """Whether the line has the checksum of those before it, and is the last."""
    raise NotImplementedError


def put_word(out: Lines, word: str) -> None:
    raise NotImplementedError


def put_number(out: Lines, number: int) -> None:
    raise NotImplementedError


def put_line(out: Lines, lines: Lines) -> None:
    """The one that was read last."""
    raise NotImplementedError


def end_line(out: Lines) -> None:
    raise NotImplementedError


BY_HAND: dict[object, list[str]] = {
    next_line: ["lines"],
    is_word: [],
    number_at: [],
    is_ending: ["lines"],
    put_word: ["out"],
    put_number: ["out"],
    put_line: ["out"],
    end_line: ["out"],
}
"""What each language writes itself, with the arguments that change."""


def is_line(lines: Lines, first: str, words: int) -> bool:
    """Whether it has this many words, begins so, and ends in a number."""
    return lines.word_count == words and is_word(lines, 0, first) and number_at(lines, words - 1, False) >= 0


def is_game(lines: Lines) -> bool:
    return is_line(lines, "game", 4)


def is_item(lines: Lines) -> bool:
    for at in range(1, lines.word_count):
        if not is_word(lines, at, "-") and number_at(lines, at, True) == NO_NUMBER:
            return False
    return lines.word_count == 1 + FIRST_LAYERS or lines.word_count == 1 + LAYERS


def check_lines(lines: Lines, tally: Tally) -> int:
    """Read a file through, before anything in it is believed."""
    if not (next_line(lines) and is_line(lines, "counterplay", 3) and is_word(lines, 1, "memory")):
        return IS_DAMAGED
    if number_at(lines, 2, False) > FORMAT_VERSION:
        return IS_NEWER
    if not (next_line(lines) and is_line(lines, "played", 2)):
        return IS_DAMAGED
    played, games = number_at(lines, 1, False), 0
    while next_line(lines):
        if is_game(lines):
            games += 1
        elif games == 0 or not is_item(lines):
            break
    if not is_ending(lines):
        return IS_DAMAGED
    tally.played, tally.games = played, games
    return IS_WHOLE


def candidate_in(game: GameTables, opponent: OpponentState, lines: Lines) -> int:
    """The faction of the game that a line begins. NONE unless that may be of the present matchup."""
    against = 0
    while against < game.factions and not is_word(lines, 2, game.faction_words[against]):
        against += 1
    for own in range(game.trained if against == opponent.against else 0):
        if opponent.candidates[own].is_possible and is_word(
            lines, 1, game.faction_words[game.by_faction[own].number]
        ):
            return own
    return NONE


def recall_item(game: GameTables, own: int, lines: Lines, bounds: Bounds) -> None:
    faction = game.by_faction[own]
    for row in range(faction.tables.rows):
        for layer in range(lines.word_count - 1 if is_word(lines, 0, faction.rows[row].word) else 0):
            if not is_word(lines, 1 + layer, "-"):
                recall_bound(faction.tables, bounds, layer, row, number_at(lines, 1 + layer, True))
    for index in range(faction.tables.watched):
        if is_word(lines, 0, game.watched_words[index]) and not is_word(lines, 1 + NO_LATER, "-"):
            bounds.rival[index] = number_at(lines, 1 + NO_LATER, True)


def recall_game(game: GameTables, opponent: OpponentState, lines: Lines, room: ForecastPart) -> None:
    """Add the game whose first line was just read to his weights for each label, and read past it."""
    own, end = candidate_in(game, opponent, lines), number_at(lines, 3, False)
    tables, belief = game.by_faction[max(own, 0)].tables, room.belief
    clear(tables, belief.given)
    while next_line(lines) and is_item(lines):
        if own != NONE:
            recall_item(game, own, lines, belief.given)
    if own == NONE:
        return
    # With no personal prior, so that a memory cannot confirm itself.
    room.own, weights = own, opponent.candidates[own].tilt
    reconcile(tables, belief.given, belief.latest)
    infer(game, opponent, room, end, False)
    for label in range(tables.labels):
        weights[label] = with_game(weights[label], belief.odds[label])
    opponent.games_recalled += 1


def recall_games(game: GameTables, opponent: OpponentState, lines: Lines, room: ForecastPart) -> None:
    """From a file that is whole. Each tilt first holds the label's weight among his games."""
    for own in range(game.trained):
        for label in range(game.by_faction[own].tables.labels):
            opponent.candidates[own].tilt[label] = 0
    while next_line(lines):
        while is_game(lines):
            recall_game(game, opponent, lines, room)
    for own in range(game.trained):
        tables, tilt = game.by_faction[own].tables, opponent.candidates[own].tilt
        room.own = own
        clear(tables, room.belief.given)
        infer(game, opponent, room, 0, False)
        for label in range(tables.labels):
            tilt[label] = tilt_of(tilt[label], room.belief.odds[label])


def write_heading(out: Lines, tally: Tally) -> None:
    put_word(out, "counterplay memory")
    put_number(out, FORMAT_VERSION)
    end_line(out)
    put_word(out, "played")
    put_number(out, min(tally.played + 1, MOST_PLAYED))
    end_line(out)


def copy_games(out: Lines, lines: Lines, tally: Tally) -> None:
    """All but the oldest, to leave room for one more."""
    left = tally.games
    while next_line(lines):
        left -= is_game(lines)
        if (is_game(lines) or is_item(lines)) and left < KEPT_GAMES - 1:
            put_line(out, lines)


def put_bound(out: Lines, frame: float) -> None:
    if -NEVER < frame < NEVER:
        put_number(out, int(frame))
    else:
        put_word(out, "-")


def write_item(out: Lines, word: str, bounds: Bounds, row: int) -> None:
    layers = 0
    for layer in range(LAYERS):
        if stored_bound(bounds, layer, row) < NEVER:
            layers = FIRST_LAYERS if layer < FIRST_LAYERS else LAYERS
    if layers > 0:
        put_word(out, word)
        for layer in range(layers):
            put_bound(out, stored_bound(bounds, layer, row))
        end_line(out)


def write_game(game: GameTables, opponent: OpponentState, frame: int, out: Lines, room: ForecastPart) -> None:
    own = only_candidate(game, opponent)
    faction, bounds = game.by_faction[own], room.belief.given
    collect(faction.tables, opponent.candidates[own].seen, bounds, room.belief.latest)
    put_word(out, "game")
    put_word(out, game.faction_words[faction.number])
    put_word(out, game.faction_words[opponent.against])
    put_number(out, clamped(frame, opponent.frame))
    end_line(out)
    for row in range(faction.tables.rows):
        write_item(out, faction.rows[row].word, bounds, row)
    for index in range(faction.tables.watched):
        if -NEVER < bounds.rival[index] < NEVER:
            put_word(out, game.watched_words[index])
            for layer in range(FIRST_LAYERS):
                put_bound(out, bounds.rival[index] if layer == NO_LATER else NEVER)
            end_line(out)
