"""A game's start, and each observation. A call that gives False was ignored."""

from counterplay.bots.kernels import progress_by
from counterplay.export.kernels.structs import ForecastPart, GameTables, OpponentState
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.inference.observations import note, note_look, start_sightings
from counterplay.strategy.inference.reports import ABSENT, CANCELLED, DESTROYED, MINE, SEEN, Report
from counterplay.strategy.inference.structs import ANYWHERE, MAIN, NATURAL, NONE, PROXY

UNIT, UPGRADE, TECH, RESEARCH = range(4)
"""The kinds of id, in the order of `IdKind`."""
FINISHED = 1.0
MOST = 999
"""The largest count or supply."""


def is_below(number: int, count: int) -> bool:
    return 0 <= number < count


def start(game: GameTables, opponent: OpponentState, faction: int, against: int, era: int) -> None:
    opponent.frame, opponent.games_recalled = 0, 0
    opponent.against = against if is_below(against, game.factions) else game.factions
    opponent.era = era if is_below(era, game.eras) else game.default_era
    for own in range(game.trained):
        candidate = opponent.candidates[own]
        candidate.is_possible = game.by_faction[own].number == faction or not is_below(faction, game.factions)
        start_sightings(game.by_faction[own].tables, candidate.seen)


def only_candidate(game: GameTables, opponent: OpponentState) -> int:
    """NONE for a Random who has not been seen."""
    possible, last = 0, NONE
    for own in range(game.trained):
        if opponent.candidates[own].is_possible:
            possible, last = possible + 1, own
    return last if possible == 1 else NONE


def faction_of(game: GameTables, opponent: OpponentState) -> int:
    own = only_candidate(game, opponent)
    return NONE if own == NONE else game.by_faction[own].number


def advance(opponent: OpponentState, frame: int) -> bool:
    """Move the clock on, never back."""
    if not 0 <= frame <= LAST_FRAME:
        return False
    opponent.frame = max(opponent.frame, frame)
    return True


def own_item(game: GameTables, own: int, item: int) -> int:
    return int(game.by_faction[own].own_items[item]) if is_below(item, game.items) else NONE


def tell_candidate(game: GameTables, opponent: OpponentState, own: int, said: Report) -> None:
    """The third Hatchery is three Hatcheries, and an expansion is a Hatchery at the natural."""
    tables, number = game.by_faction[own].tables, own_item(game, own, said.item)
    item = tables.items[number]
    count = said.number if item.plain == number else max(said.number, item.copy)
    place = item.place if item.place != ANYWHERE else said.place
    if not (ANYWHERE < place <= PROXY and (item.is_building or (place == PROXY and said.verb == SEEN))):
        place = ANYWHERE
    supply = said.supply if item.is_building else 0
    report = Report(said.verb, item.plain, opponent.frame, count, said.progress, place, said.unit_id, supply)
    note(tables, opponent.candidates[own].seen, report)


def tell(game: GameTables, opponent: OpponentState, said: Report) -> bool:
    """Each faction that he may play and that has the item takes it in. A sighting rules out the rest."""
    is_known = False
    for own in range(game.trained):
        is_known = is_known or (
            opponent.candidates[own].is_possible and own_item(game, own, said.item) != NONE
        )
    if not (is_known and advance(opponent, said.frame)):
        return False
    for own in range(game.trained):
        candidate = opponent.candidates[own]
        if candidate.is_possible and own_item(game, own, said.item) != NONE:
            tell_candidate(game, opponent, own, said)
        elif said.verb < ABSENT:
            candidate.is_possible = False
    return True


def tell_of(
    game: GameTables, opponent: OpponentState, verb: int, item: int, unit_id: int, frame: int, place: int
) -> bool:
    said = Report(verb, item, frame, 1, NONE, place, max(unit_id, NONE), 0)
    return tell(game, opponent, said)


def see(
    game: GameTables,
    opponent: OpponentState,
    item: int,
    unit_id: int,
    frame: int,
    progress: float,
    place: int,
) -> bool:
    built = min(progress, FINISHED) if progress >= 0 else NONE
    said = Report(SEEN, item, frame, 1, built, place, max(unit_id, NONE), 0)
    return tell(game, opponent, said)


def see_count(
    game: GameTables, opponent: OpponentState, item: int, count: int, frame: int, place: int
) -> bool:
    said = Report(SEEN, item, frame, min(count, MOST), NONE, place, NONE, 0)
    return count > 0 and tell(game, opponent, said)


def see_at_supply(
    game: GameTables, opponent: OpponentState, item: int, supply: int, frame: int, place: int
) -> bool:
    said = Report(SEEN, item, frame, 1, NONE, place, NONE, supply)
    return 0 < supply <= MOST and tell(game, opponent, said)


def look(
    game: GameTables, opponent: OpponentState, place: int, frame: int, is_sure: bool, room: ForecastPart
) -> bool:
    own = only_candidate(game, opponent)
    if own == NONE or (place != MAIN and place != NATURAL) or not advance(opponent, frame):
        return False
    tables, seen = game.by_faction[own].tables, opponent.candidates[own].seen
    note_look(tables, seen, place, opponent.frame, is_sure, room.belief.given, room.belief.latest)
    return True


def see_id(
    game: GameTables,
    opponent: OpponentState,
    kind: int,
    number: int,
    level: int,
    unit_id: int,
    frame: int,
    hit_points: int,
    is_completed: bool,
    place: int,
) -> bool:
    if not is_below(number, game.ids):
        return False
    slot, is_taken = kind * game.ids + number, False
    for at in range(game.first_meanings[slot], game.first_meanings[slot + 1]):
        meaning = game.meanings[at]
        if meaning.level != level:
            continue
        if meaning.is_sign:
            is_taken = (
                see(game, opponent, meaning.item, NONE, frame, meaning.sign_progress, ANYWHERE) or is_taken
            )
        else:
            built = (
                FINISHED
                if is_completed
                else progress_by(hit_points, meaning.full_hit_points, meaning.build_frames)
            )
            is_taken = see(game, opponent, meaning.item, unit_id, frame, built, place) or is_taken
    return is_taken


def lose_unit(
    game: GameTables,
    opponent: OpponentState,
    type_id: int,
    unit_id: int,
    frame: int,
    was_completed: bool,
    place: int,
) -> bool:
    """A building that was never finished enabled nothing, whether he cancelled it or it was killed."""
    if not is_below(type_id, game.ids):
        return False
    slot, verb = UNIT * game.ids + type_id, DESTROYED if was_completed else CANCELLED
    for at in range(game.first_meanings[slot], game.first_meanings[slot + 1]):
        if game.meanings[at].is_building and not game.meanings[at].is_sign:
            return tell_of(game, opponent, verb, game.meanings[at].item, unit_id, frame, place)
    return False


def note_mine(
    game: GameTables, opponent: OpponentState, item: int, type_id: int, count: int, frame: int
) -> bool:
    """The bot's own order: of an item; or, if that is NONE, of so many of one of BWAPI's types."""
    is_taken = False
    for at in range(game.own_orders):
        order = game.by_own_order[at]
        is_meant = (
            order.item == item if item != NONE else NONE != type_id == order.type_id and order.copy <= count
        )
        is_mine = opponent.against == order.faction or opponent.against == game.factions
        if is_meant and is_mine and advance(opponent, frame):
            report = Report(MINE, order.watched, opponent.frame, 1, NONE, ANYWHERE, NONE, 0)
            is_taken = True
            for own in range(game.trained):
                note(game.by_faction[own].tables, opponent.candidates[own].seen, report)
    return is_taken
