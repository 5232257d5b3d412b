"""What one player, or a whole team, does: its moments, sorted into the figures that count them."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from counterplay.soccer.scouting.moments import MatchMoment

K = TypeVar("K", bound=Hashable)

DRIBBLE_M = 5.0
"""A player who carries the ball this far has dribbled."""
QUICK_CYCLES = 2
"""A pass is quick if the ball leaves him within so many cycles of reaching him."""


def _heading(moment: MatchMoment) -> float:
    """How far a pass is from straight ahead, in degrees."""
    return abs(math.degrees(math.atan2(moment.end[1] - moment.start[1], moment.end[0] - moment.start[0])))


FIGURES: dict[str, Callable[[MatchMoment], bool]] = {
    "on_the_ball": lambda it: it.kind in ("pass", "shot", "keep"),
    "passes": lambda it: it.kind == "pass",
    "completed": lambda it: it.kind == "pass" and it.result == "completed",
    "forward": lambda it: it.kind == "pass" and _heading(it) <= 45,
    "backward": lambda it: it.kind == "pass" and _heading(it) >= 135,
    "quick": lambda it: it.kind == "pass" and not it.set_play and it.cycle - it.first_cycle <= QUICK_CYCLES,
    "dribbles": lambda it: it.carried_m >= DRIBBLE_M,
    "shots": lambda it: it.kind == "shot",
    "goals": lambda it: it.kind == "goal",
    "losses": lambda it: it.is_loss,
    "set_plays": lambda it: it.set_play is not None,
    "tackles": lambda it: it.kind == "tackle",
    "tackles_won": lambda it: it.kind == "tackle" and it.result == "won",
    "fouls": lambda it: it.kind == "foul",
    "cards": lambda it: it.kind == "foul" and it.result != "",
}
"""Each figure's name, as JSON and CSV have it, and which moments it counts."""


class Habits(dict[str, list[MatchMoment]]):
    """The moments behind each of `FIGURES`: `len(habits["shots"])` is the number of shots."""

    def __init__(self, moments: Iterable[MatchMoment]) -> None:
        moments = list(moments)
        super().__init__({name: list(filter(counts, moments)) for name, counts in FIGURES.items()})

    @property
    def takers(self) -> dict[int | None, list[MatchMoment]]:
        """The passes, shots and keeps by who played them, the busiest first."""
        return grouped(self["on_the_ball"], lambda moment: moment.unum)

    @property
    def receivers(self) -> dict[int | None, list[MatchMoment]]:
        """The passes by whom they were for, failed ones too, the favourite first."""
        return grouped(self["passes"], lambda moment: moment.receiver)

    @property
    def losers(self) -> dict[int | None, list[MatchMoment]]:
        """The losses by who lost the ball, the commonest first."""
        return grouped(self["losses"], lambda moment: moment.unum)

    @property
    def causes_of_loss(self) -> dict[str, list[MatchMoment]]:
        """The losses by how they came about, the commonest first."""
        return grouped(self["losses"], _cause_of_loss)

    @property
    def pass_length_m(self) -> float | None:
        """The mean, of those completed."""
        return _mean([moment.length_m for moment in self["completed"]])

    @property
    def waited_cycles(self) -> float | None:
        """The mean wait before a set play."""
        return _mean([moment.waited_cycles for moment in self["set_plays"]])

    @property
    def led_to_shot(self) -> list[MatchMoment]:
        return [moment for moment in self["set_plays"] if moment.led_to_shot]

    def counts(self) -> dict[str, int]:
        return {name: len(moments) for name, moments in self.items()}

    def to_dict(self) -> dict[str, object]:
        return {**self.counts(), "receivers": {unum: len(passes) for unum, passes in self.receivers.items()}}


def grouped(moments: Iterable[MatchMoment], key: Callable[[MatchMoment], K]) -> dict[K, list[MatchMoment]]:
    """The largest group first."""
    groups = defaultdict(list)
    for moment in moments:
        groups[key(moment)].append(moment)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _cause_of_loss(loss: MatchMoment) -> str:
    if loss.result == "lost":
        return "pass intercepted" if loss.kind == "pass" else "taken from the holder"
    return {"out": "out of play", "offside": "offside"}.get(loss.result, "foul, or another whistle")


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
