"""The scout pad. All that is on it is in its address, so Back takes a note off, and reload loses nothing."""

from dataclasses import replace

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import page, url
from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.advising import answer_text, attack_text
from counterplay.broodwar.forecasting import Opponent
from counterplay.broodwar.naming import shown_labellings
from counterplay.companion import pad
from counterplay.companion.owner import usual_race
from counterplay.errors import UsageError
from counterplay.sources.past import ladder
from counterplay.strategy.game.catalog import Matchup
from counterplay.strategy.history import History


def show(desk: Desk, fields: QueryParams) -> Response:
    catalog, faults = bundled.rulebook().catalog, []
    asked = f"{fields.get('he', 'Z')}v{fields.get('me') or _own_race(desk)}"
    matchup = catalog.matchup(fields.get("matchup", asked), or_random=True)
    name, frame = fields.get("opponent", "").strip(), 0
    try:
        frame = CLOCK.frames(fields.get("at") or "0:00")
    except UsageError as error:
        faults.append(str(error))
    try:
        history, games = _start(desk, name, matchup)
    except UsageError as error:
        history, games = _start(desk, "", matchup)
        faults.append(f"{error} The forecast is for anybody.")

    way, place = fields.get("way", ""), fields.get("place", "")
    notes = [each for each in fields.getlist("seen") if each != fields.get("drop")]
    if click := fields.get("click") or fields.get("mine"):
        way = way if "click" in fields else "mine"
        item, *_ = catalog.items([*catalog.factions.values()], click).values()
        notes = pad.clicked(notes, item, way, place, frame)
    said = pad.typed(fields.get("say", ""), frame)
    found = pad.read_pad(Opponent(str(matchup), history=history, compiled=False), [*notes, *said], frame)
    forecast = found.advice.forecast
    state = {"matchup": str(matchup), "opponent": name, "at": CLOCK.text(forecast.frame), "seen": found.notes}
    return page(
        desk,
        "pad.html",
        address=url("/pad", **state),
        matchup=str(matchup),
        name=name,
        games=games,
        pad=found,
        forecast=forecast,
        labellings=shown_labellings(forecast.labels),
        palettes={each.name: pad.palette(each) for each in found.factions},
        own_palette=pad.palette(matchup.opponent)["building"] if matchup.opponent else [],
        attack=attack_text(forecast),
        answer_text=answer_text,
        ways=pad.WAYS,
        places=pad.PLACES,
        faults=[*faults, *found.refused.values()],
        unsaid=", ".join(each.removesuffix("@0:00") for each in said if each in found.refused),
    )


def _start(desk: Desk, name: str, matchup: Matchup) -> tuple[History, int]:
    """From the library's recent games, and the opponent's own; with how many those are."""
    if not desk.library.size:
        return History(), 0
    recent = desk.remembered("ladder", lambda: ladder(desk.library))
    if not name:
        return recent, 0
    his, games = desk.remembered(
        ("habits", name, str(matchup)), lambda: pad.habits(desk.library, name, matchup)
    )
    return replace(his, ladder=recent.ladder), games


def _own_race(desk: Desk) -> str:
    race = desk.remembered("race", lambda: usual_race(desk.library)) if desk.library.size else None
    return (race or "Terran")[0]
