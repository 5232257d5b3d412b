"""A forecast, and the questions that a bot asks of it. What he cannot order has probability 0."""

from counterplay.bots.kernels import RUSHES_OVER, in_time
from counterplay.export.kernels.structs import ForecastPart, ForecastState, GameTables, OpponentState
from counterplay.export.kernels.telling import own_item
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.inference import labels
from counterplay.strategy.inference.observations import collect
from counterplay.strategy.inference.structs import NEVER, NONE, SCOUTED
from counterplay.strategy.inference.timings import (
    CURVE_SIZE,
    HIGH,
    LOW,
    draw,
    probability_by,
    quantile,
    summarise,
)

LOW_COUNT, MEDIAN_COUNT, HIGH_COUNT, MOST_COUNTED = range(4)
"""The places in the figures of a count."""


def clamped(frame: int, least: int) -> int:
    return min(max(frame, least), LAST_FRAME)


def infer(game: GameTables, opponent: OpponentState, part: ForecastPart, frame: int, is_tilted: bool) -> None:
    """From the bounds that the part's belief was given."""
    part.belief = part.belief._replace(
        frame=frame, against=opponent.against, era=opponent.era, source=SCOUTED
    )
    labels.forecast(
        game.by_faction[part.own].tables, part.belief, opponent.candidates[part.own].tilt, is_tilted
    )


def is_settled(game: GameTables, part: ForecastPart, labelling: int) -> bool:
    faction, possible = game.by_faction[part.own], 0.0
    for label in range(faction.tables.labels):
        if game.by_label[faction.labels[label]].labelling == labelling:
            possible += part.belief.possible[label]
    return possible == 1


def forecast_at(game: GameTables, opponent: OpponentState, frame: int, forecast: ForecastState) -> None:
    forecast.frame, forecast.part_count = clamped(frame, opponent.frame), 0
    for own in range(game.trained):
        if opponent.candidates[own].is_possible:
            part, tables = forecast.parts[forecast.part_count], game.by_faction[own].tables
            not_before = collect(tables, opponent.candidates[own].seen, part.belief.given, part.belief.latest)
            part.own, forecast.frame = own, max(forecast.frame, int(not_before))
            forecast.part_count += 1

    for label in range(game.labels):
        forecast.labels[label] = 0
    for at in range(forecast.part_count):
        part = forecast.parts[at]
        faction = game.by_faction[part.own]
        infer(game, opponent, part, forecast.frame, opponent.games_recalled > 0)
        for label in range(faction.tables.labels):
            share = part.belief.odds[label] / forecast.part_count
            forecast.labels[faction.labels[label]] = forecast.labels[faction.labels[label]] + share
    for labelling in range(game.labellings):
        forecast.settled[labelling] = forecast.part_count == 1 and is_settled(
            game, forecast.parts[0], labelling
        )


def likeliest(game: GameTables, forecast: ForecastState, labelling: int) -> int:
    best, most = NONE, 0.0
    for label in range(game.labels):
        if game.by_label[label].labelling == labelling and forecast.labels[label] > most:
            best, most = label, forecast.labels[label]
    return best


def draw_parts(game: GameTables, forecast: ForecastState, item: int, is_ready: bool) -> int:
    """An item's curve for each faction that he may play. Gives how many there are."""
    if forecast.part_count == 0:
        draw(game.by_faction[0].tables, forecast.parts[0].belief, NONE, is_ready, forecast.curves)
    for at in range(forecast.part_count):
        part = forecast.parts[at]
        tables, row = game.by_faction[part.own].tables, own_item(game, part.own, item)
        timed = row if row != NONE and tables.items[row].is_timed else NONE
        draw(tables, part.belief, timed, is_ready, forecast.curves[at * CURVE_SIZE :])
    return max(forecast.part_count, 1)


def time_item(game: GameTables, forecast: ForecastState, item: int, is_ready: bool) -> None:
    parts = draw_parts(game, forecast, item, is_ready)
    summarise(forecast.curves, parts, forecast.frame, forecast.figures)


def quantile_of(game: GameTables, forecast: ForecastState, item: int, q: float) -> int:
    parts = draw_parts(game, forecast, item, False)
    return quantile(forecast.curves, parts, q)


def chance_by(game: GameTables, forecast: ForecastState, item: int, is_ready: bool, frame: int) -> float:
    parts = draw_parts(game, forecast, item, is_ready)
    return probability_by(forecast.curves, parts, frame)


def within(game: GameTables, forecast: ForecastState, item: int, is_ready: bool, frames: int) -> float:
    return chance_by(game, forecast, item, is_ready, forecast.frame + clamped(frames, 0))


def warning(game: GameTables, forecast: ForecastState, item: int, frames: int, notice: int) -> float:
    soon = within(game, forecast, item, True, frames)
    return in_time(soon, within(game, forecast, item, True, notice))


def next_tier_within(game: GameTables, forecast: ForecastState, frames: int) -> float:
    mean = 0.0
    for at in range(forecast.part_count):
        faction, belief = game.by_faction[forecast.parts[at].own], forecast.parts[at].belief
        tier, total = 1, 0.0
        for row in range(faction.tables.buildings):
            if belief.latest[row] < NEVER:
                tier = max(tier, faction.rows[row].tier + 1)
        # A player picks one way up, so the chances of a tier's buildings nearly exclude each other.
        for row in range(faction.tables.buildings):
            if faction.rows[row].tier == tier:
                draw(faction.tables, belief, row, False, forecast.curves)
                total += probability_by(forecast.curves, 1, forecast.frame + clamped(frames, 0))
        mean += min(total, 1.0) / forecast.part_count
    return mean


def rush(game: GameTables, forecast: ForecastState, with_pressure: bool) -> float:
    """By the labelling that makes it likeliest."""
    most = 0.0
    for labelling in range(game.labellings):
        total = 0.0
        for label in range(game.labels):
            facts = game.by_label[label]
            if facts.labelling == labelling and (facts.is_rush or (with_pressure and facts.is_pressure)):
                total += forecast.labels[label]
        most = max(most, min(total, 1.0))
    return most


def early(game: GameTables, forecast: ForecastState, item: int) -> float:
    """That he orders an item in the opening."""
    return chance_by(game, forecast, item, False, RUSHES_OVER)


def worker_rush(game: GameTables, forecast: ForecastState) -> float:
    """1 if his attack has come in the opening, and he has shown no fighter."""
    if forecast.part_count != 1 or forecast.frame > RUSHES_OVER:
        return 0.0
    tables, belief = game.by_faction[forecast.parts[0].own].tables, forecast.parts[0].belief
    for row in range(tables.rows):
        item = tables.items[row]
        if item.walk > 0 and item.starts_with == 0 and item.is_timed and belief.latest[row] < NEVER:
            return 0.0
    return 1.0 if tables.attack != NONE and belief.latest[tables.attack] < NEVER else 0.0


def count_copies(game: GameTables, forecast: ForecastState, own: int, row: int, frame: int) -> None:
    """The chance of each number lies on a line between those of the numbers that the catalog counts."""
    faction, figures = game.by_faction[own], forecast.figures
    last, last_share = 0, 0.0
    while row != NONE:
        item = faction.tables.items[row]
        if item.is_timed:
            share = chance_by(
                game, forecast, faction.rows[row].item, False, max(frame - item.build_frames, 0)
            )
            for number in range(last + 1, item.copy + 1):
                reached = share + (last_share - share) * (item.copy - number) / (item.copy - last) * (
                    last > 0
                )
                figures[LOW_COUNT] += reached >= 1 - LOW
                figures[MEDIAN_COUNT] += reached >= 0.5
                figures[HIGH_COUNT] += reached >= 1 - HIGH
            last, last_share = item.copy, share
        row = item.next_copy
    figures[MOST_COUNTED] = last


def count_item(game: GameTables, forecast: ForecastState, item: int, frame: int) -> None:
    for figure in range(MOST_COUNTED + 1):
        forecast.figures[figure] = 0
    for at in range(forecast.part_count - 1, -1, -1):
        own = forecast.parts[at].own
        row = own_item(game, own, item)
        if row != NONE:
            count_copies(game, forecast, own, game.by_faction[own].tables.items[row].plain, clamped(frame, 0))
            return
