"""`counterplay predict`. It imports little up front, as a typed forecast is wanted at once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from counterplay.broodwar.advising import advise
from counterplay.broodwar.forecasting import Opponent, load_model
from counterplay.cli import forecast_text
from counterplay.cli.terminal import Failures, complain, print_json, printable, show
from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.outputs import PAGE, check_output, write_output
from counterplay.strategy.game.clock import TimeUnit
from counterplay.strategy.model import Model
from counterplay.strategy.observation import is_observation
from counterplay.strategy.timeline import Timeline

if TYPE_CHECKING:
    from counterplay.sources.past import Past
    from counterplay.strategy.rulebook import Games

_STEPS_ON_A_PAGE = 60
_NAMES_OFFERED = 10
_SIDES_AT_ONCE = 100


def predict(
    *inputs: str,
    at: str | None = None,
    matchup: str | None = None,
    player: str | None = None,
    history: tuple[str, ...] = (),
    library: Path | None = None,
    era: str | None = None,
    model: Path | None = None,
    time_unit: TimeUnit | None = None,
    html: Path | None = None,
    json: bool = False,
) -> int:
    """Forecast his plan, his attack and his timings, and what to do about them, from replays or scouting.

    Parameters
    ----------
    inputs
        Replays, folders, zips, a library, event logs or ARFF. With --matchup, what you saw, and when.
        It was there: lair@3:40, 'nexus natural@3:00'. It was finished: 'lair by 5:00'. It was partly built:
        'spire 60%@4:10'. How many: '3 hatch@3:30', '9 drones@2:10'. At your base: '6 lings here@2:20'. A
        build by its supply: '12 hatch@1:50'. A research: 'core spinning@3:00'. You looked, and it was not
        there: 'no rax main@2:00'; after only a glance, 'no den?@3:00'. It is gone: 'killed spire@6:00',
        'cancelled hatch natural@2:00'. You began it yourself: 'my ebay@4:00'.
    at
        The time of the forecast: 3:30 or 5000f. Without it, a game is forecast every minute, and scouting at
        its last observation.
    matchup
        Forecast from scouting. The opponent comes first: ZvT is a Zerg who faces your Terran, and RvT a
        Random, until a sighting settles his race.
    player
        Only this player.
    history
        Start from the habits of the player with this name in the library. Give the option once for each
        alias. A replay is forecast only from the games before it.
    library
        Start from how this library's recent games were played. A replay is forecast only from those before
        it. It is also the library for --history, which by default is the one in your data folder.
    era
        For scouting: remastered (the default), classic (2006 to 2016) or early.
    model
        A model from `train`, in place of the bundled one.
    time_unit
        What a table's times count, if it does not say.
    html
        Write one game's page: how the forecasts developed, against what happened.
    json
        One line of JSON for each player and time.
    """
    check_output(html, PAGE, [*inputs, model, library])
    trained = load_model(model)
    past = _past(history, library, trained) if history or library else None
    if matchup is not None:
        if player or html or time_unit:
            raise UsageError(
                "--player, --html and --time-unit are for files, and --matchup takes observations"
            )
        opponent = Opponent(
            matchup, era=era, model=trained, history=past.whole() if past else None, compiled=False
        )
        return _from_scouting(opponent, inputs, at, json)
    if era:
        raise UsageError("--era goes with --matchup: a replay has its own")
    if not inputs or any(is_observation(each) and not Path(each).exists() for each in inputs):
        raise UsageError(
            "give a replay, folder or zip; or observations after a matchup: --matchup ZvT lair@3:40"
        )

    from counterplay.sources import games_in_batches

    frame = None if at is None else trained.catalog.clock.frames(at)
    failures = Failures()
    batches = games_in_batches(inputs, trained, time_unit=time_unit, on_error=failures)
    chosen = _chosen(batches, player, past if history else None, failures)
    if html and (game := _one_game(chosen)):
        _write_page(html, game, trained, past)
        chosen = iter([game] * json)
    were_running = {
        _from_games(timelines[start : start + _SIDES_AT_ONCE], frame, trained, past, json)
        for timelines in chosen
        for start in range(0, len(timelines), _SIDES_AT_ONCE)
    }
    return max(failures.status, int(were_running == {False}))


def _past(names: Sequence[str], library: Path | None, model: Model) -> Past:
    from counterplay.library import Library
    from counterplay.sources.past import Past

    return Past(names, Library(library), model.rulebook, has_ladder=library is not None)


def _from_scouting(opponent: Opponent, typed: Sequence[str], at: str | None, json: bool) -> int:
    opponent.observe(*typed)
    advice = advise(opponent, at)
    forecast, clock = advice.forecast, advice.forecast.clock
    for each in opponent.observations:
        if each.frame > forecast.frame:
            complain(
                f"warning: {each.text(clock)!r} is after {clock.text(forecast.frame)}, so it plays no part"
            )
    if json:
        print_json(advice.to_dict())
    else:
        heading = printable(f"{forecast.matchup} at {clock.text(forecast.frame)}")
        show(heading, "", *forecast_text.summary(advice))
    return 0


def _from_games(
    timelines: Sequence[Timeline], frame: int | None, model: Model, past: Past | None, json: bool
) -> bool:
    """Print their forecasts, and say whether any game was still running."""
    from counterplay.sources.recording import Recording

    clock = model.catalog.clock
    running = []
    for timeline in timelines:
        if frame is None or timeline.end is None or frame <= timeline.end:
            running.append(timeline)
        else:
            complain(
                f"{_title(timeline)}: the game had ended, at {clock.text(timeline.length or timeline.end)}"
            )
    # A forecast lingers until the garbage collector comes by, so it must not hold a playback.
    longest = max((each.last_frame for each in running), default=0)
    running = Recording([*model.catalog.moments(longest), None] if frame is None else [frame], []).of(running)
    at_once = [] if frame is None else model.forecast(running, frame)
    if past and frame is not None:
        at_once = [model.forecast([each], frame, past.before(each))[0] for each in running]
    for place, timeline in enumerate(running):
        forecasts = at_once[place : place + 1] or model.forecast_through(
            timeline, history=past.before(timeline) if past else None
        )
        if json:
            for forecast in forecasts:
                print_json(advise(forecast).to_dict())
        elif frame is None:
            heading = printable(f"{_title(timeline)}, {forecasts[0].matchup}")
            show(heading, "", *forecast_text.development(forecasts, model.rulebook.label([timeline])[0]), "")
        else:
            heading = printable(f"{_title(timeline)}, {forecasts[0].matchup} at {clock.text(frame)}")
            show(heading, "", *forecast_text.summary(advise(forecasts[0])), "")
    return bool(running)


def _write_page(path: Path, timelines: Sequence[Timeline], model: Model, past: Past | None) -> None:
    from counterplay.report.forecast import ForecastedSide, forecast_page

    outcomes = model.rulebook.label(timelines)
    sides = [
        ForecastedSide(
            replace(each, first=each.read_by(model.catalog).first),
            model.forecast_through(each, _STEPS_ON_A_PAGE, past.before(each) if past else None),
            labels,
        )
        for each, labels in zip(timelines, outcomes, strict=True)
    ]
    write_output(path, PAGE, forecast_page(sides))
    complain(f"wrote {path}")


def _chosen(
    batches: Iterable[Games], name: str | None, past: Past | None, failures: Failures
) -> Iterator[Sequence[Timeline]]:
    """The sides to forecast. The last batch waits for the checks, so a short, wrong call prints nothing."""
    names: set[str] = set()
    waiting: Sequence[Timeline] = ()
    is_past_used = False
    for games in batches:
        for file, reason in games.skipped.items():
            failures(InputError(f"{file}: is not forecast, as {reason}"))
        if own := games.timelines if name is None else _of_player(games.timelines, name):
            yield from [waiting] if waiting else ()
            waiting, is_past_used = own, is_past_used or not past or any(map(past.is_his, own))
        elif not waiting:
            names |= {each.player for each in games.timelines}
    if name is not None and names and not waiting:
        some = ", ".join(map(repr, sorted(names)[:_NAMES_OFFERED]))
        raise UsageError(f"no player is called {name!r}.{did_you_mean(name, names) or f' There are {some}.'}")
    if past and waiting and not is_past_used:
        raise UsageError(f"{past.names[0]!r} plays in none of these games: give --history each of his names")
    yield from [waiting] if waiting else ()


def _of_player(timelines: Sequence[Timeline], name: str) -> list[Timeline]:
    """In any letter case, unless his opponent's name differs from it in nothing else."""
    exact = {(each.file, each.game) for each in timelines if each.player == name}
    return [
        each
        for each in timelines
        if each.player == name
        or (each.player.casefold() == name.casefold() and (each.file, each.game) not in exact)
    ]


def _one_game(batches: Iterable[Sequence[Timeline]]) -> list[Timeline]:
    sides: list[Timeline] = []
    for batch in batches:
        sides += batch
        if len({(each.file, each.game) for each in sides}) > 1:
            raise UsageError("--html shows one game, and these are several: name one replay")
    return sides


def _title(timeline: Timeline) -> str:
    return ": ".join(filter(None, (timeline.file, timeline.player or timeline.game)))
