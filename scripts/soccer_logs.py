"""Which logs the soccer networks learn from: what `train_soccer.py` and `train_passing.py` share."""

from counterplay import soccer
from counterplay.errors import InputError

HELD_OUT = ("_keep-run1", "helios-run2", "wrighteagle-duel", "HELIOS2012")
SCRIPTED = ("Observer", "Defender", "TwoLegs")
FEWEST_CASES = 35


def family(place, log, team):
    """Streams that show the same behaviour: of one team's code, recorded in one way."""
    code = "HELIOS_B" if team.lower().startswith(("helios_b", "team_2027")) else team.removesuffix("_B")
    drill = next((word for word in ("duel", "_keep", "-run", "attacks") if word in log.parent.name), None)
    return code, drill, "_keep" in log.parent.name, place if drill else None


def read_streams(places, cases_of):
    """Each team's cases in each log, with their family. `cases_of(match, side)` gives a team's cases."""
    for place in places:
        for log in sorted(place.rglob("*.rcg*")) if place.is_dir() else [place]:
            if any(name in str(log) for name in HELD_OUT):
                continue
            try:
                match = soccer.read_match(log)
                for side in (side for side in "lr" if match.team(side) not in SCRIPTED):
                    # A version 2 log is read, and only refused here, when its cases are asked for.
                    if len(cases := cases_of(match, side)) >= FEWEST_CASES:
                        yield family(place, log, match.team(side)), cases
            except InputError as error:
                print("left out:", error)
