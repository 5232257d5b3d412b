"""The scout pad. All that is on it is in its address, so Back takes a note off, and reload loses nothing."""

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import page, url
from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.forecasting import Opponent
from counterplay.broodwar.naming import shown_labellings
from counterplay.companion import pad
from counterplay.companion.owner import usual_race
from counterplay.errors import UsageError


def show(desk: Desk, fields: QueryParams) -> Response:
    catalog, faults = bundled.rulebook().catalog, []
    asked = f"{fields.get('he', 'Z')}v{fields.get('me') or _own_race(desk)}"
    matchup = catalog.matchup(fields.get("matchup", asked), or_random=True)
    name, history, games, frame = fields.get("opponent", "").strip(), None, 0, 0
    try:
        frame = CLOCK.frames(fields.get("at") or "0:00")
    except UsageError as error:
        faults.append(str(error))
    try:
        if name and desk.library.size:
            history, games = desk.remembered(
                ("history", name, str(matchup)), lambda: pad.habits(desk.library, name, matchup)
            )
    except UsageError as error:
        faults.append(f"{error} The forecast is for anybody.")

    way, place = fields.get("way", ""), fields.get("place", "")
    notes = [each for each in fields.getlist("seen") if each != fields.get("drop")]
    if click := fields.get("click"):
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
        ways=pad.WAYS,
        places=pad.PLACES,
        faults=[*faults, *found.refused.values()],
        unsaid=", ".join(each for each in said if each in found.refused),
    )


def _own_race(desk: Desk) -> str:
    race = desk.remembered("race", lambda: usual_race(desk.library)) if desk.library.size else None
    return (race or "Terran")[0]
