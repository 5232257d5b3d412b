"""What the playback cannot tell of a game, and why."""

from counterplay.broodwar.playback.match import PlayedGame
from counterplay.broodwar.playback.orders import MOST_ORDERS
from counterplay.broodwar.playback.records import MOST_LEGS, MOST_UNITS


def why_no_supply(match: PlayedGame, index: int) -> str | None:
    entrant, terrain = match.entrants[index], match.replay.terrain
    if not match.from_start:
        return "the game was loaded from a save, so its start is missing"
    if len(entrant.ids) > 1:
        return "a team with shared control starts with more than one player does"
    if match.script.is_senseless:
        return "the numbers by which the orders name their units make no sense"
    # A Zerg's larvae show what he made, whatever he earned.
    if entrant.race != "Zerg" and terrain and entrant.start and terrain.is_rich_at(entrant.start):
        return "income on a money map is too uncertain to tell which orders were carried out"
    return None


def missing(match: PlayedGame, index: int) -> tuple[str, ...]:
    if match.replay.stream is None:
        return ("The replay's commands were not kept, so it cannot be played back.",)
    me, reason = match.played[index], why_no_supply(match, index)
    is_full = me["unit_count"] == MOST_UNITS - 1 or me["leg_count"] >= MOST_LEGS - 3
    notes = {
        f"There is no supply: {reason}.": reason,
        "The map is damaged, so places are guessed from the orders, and naturals are unknown.": (
            not match.entrants[index].start
        ),
        "The orders do not say which units got them, so counts are rough, and scouting is unknown.": (
            not match.has_tags[index]
        ),
        "Sight and attacks are worked out only for whole duels.": len(match.entrants) != 2
        or not match.from_start,
        "The game has more orders or units than the playback holds, so the last are missing.": (
            is_full or len(match.script.orders) == MOST_ORDERS - 1
        ),
    }
    return tuple(note for note, applies in notes.items() if applies)
