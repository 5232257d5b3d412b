"""The page of `soccer scout`. Every count on it is a link to its moments, which play back on a pitch."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from counterplay.report.page import render
from counterplay.soccer.geometry import Place
from counterplay.soccer.scouting import ScoutingReport, habits, moments, zones
from counterplay.soccer.scouting.moments import MatchMoment

_ARROWS_SHOWN = 30
_NODE_RADIUS_M = 2.7


class _Links:
    """Numbers the lists of moments as the template asks for links to them, and holds each moment once."""

    def __init__(self) -> None:
        self._numbers: dict[int, tuple[int, MatchMoment]] = {}
        self._lists: dict[tuple[str, bool, tuple[int, ...]], int] = {}

    def __call__(self, shown: Sequence[MatchMoment], title: str, by_opponents: bool = False) -> str:
        numbers = tuple(self._numbers.setdefault(id(each), (len(self._numbers), each))[0] for each in shown)
        return f"#show={self._lists.setdefault((title, by_opponents, numbers), len(self._lists))}"

    def data(self) -> dict[str, object]:
        rows = [
            [each.match, each.unum, each.first_cycle, each.cycle, each.last_cycle, str(each)]
            + [round(metres, 1) for metres in (*each.start, *each.end) if each.kind in ("pass", "shot")]
            for _, each in self._numbers.values()
        ]
        return {"moments": rows, "lists": list(self._lists)}


def scouting_page(report: ScoutingReport) -> str:
    skipped = [message.partition(": ")[::2] for message in report.skipped]
    names = _short_names([*(match.file for match in report.matches), *(file for file, _ in skipped)])
    return render(
        "soccer_scouting.html",
        report=report,
        link=_Links(),
        names=names,
        skipped=[(names[file], _without_folders(reason, names)) for file, reason in skipped],
        arrows=[
            (passer, receiver, passes, _arrow(report.passing_places[passer], report.passing_places[receiver]))
            for (passer, receiver), passes in list(report.pass_network.items())[:_ARROWS_SHOWN]
        ],
        formations={
            with_ball: [("", report.formation(with_ball))]
            + [(zone, report.formation(with_ball, zone)) for zone in range(len(zones.ZONES))]
            for with_ball in (True, False)
        },
        node_radius=_NODE_RADIUS_M,
        zones=zones,
        rules={
            "dribble_m": habits.DRIBBLE_M,
            "quick_cycles": habits.QUICK_CYCLES,
            "shot_cycles": moments.SHOT_FOLLOWS_CYCLES,
        },
        playback=[
            {"opponent": match.opponent, "file": names[match.file], **match.places.to_dict()}
            for match in report.matches
        ],
    )


def _short_names(files: Sequence[str]) -> dict[str, str]:
    """A page gets passed around, so it names a file's folder only where that tells two files apart."""
    uses = Counter(PurePath(file).name for file in set(files))
    return {file: "/".join(PurePath(file).parts[-min(uses[PurePath(file).name], 2) :]) for file in files}


def _without_folders(text: str, names: dict[str, str]) -> str:
    return next((text.replace(file, name) for file, name in names.items() if text.endswith(file)), text)


def _arrow(start: Place, end: Place) -> str:
    """An SVG path between the rims of two nodes. It bends to the left, so that the way back stays clear."""
    tail, head = complex(*start), complex(*end)
    bend = (tail + head) / 2 - 0.14j * (head - tail)
    inset = min(_NODE_RADIUS_M + 0.4, abs(head - tail) / 2.5)
    tail, head = (at + (bend - at) * inset / max(abs(bend - at), math.ulp(1)) for at in (tail, head))
    return "M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(
        *(metres for at in (tail, bend, head) for metres in (at.real, at.imag))
    )
