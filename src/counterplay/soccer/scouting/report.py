"""Many logs of one team, as one report."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from statistics import fmean
from typing import Literal

from counterplay.errors import InputError
from counterplay.files import OnError, StrPath, stop
from counterplay.outputs import FileKind, csv_text
from counterplay.soccer.archive import OtherTeamsError, find_logs, team_matches
from counterplay.soccer.geometry import Place
from counterplay.soccer.match import Match
from counterplay.soccer.packed_places import PackedPlaces, pack_places
from counterplay.soccer.predictor.casebase import CaseBase
from counterplay.soccer.scouting.formation import Formation, formations_in
from counterplay.soccer.scouting.habits import FIGURES, Habits, grouped
from counterplay.soccer.scouting.moments import MatchMoment, MomentFinder
from counterplay.soccer.scouting.zones import ZONES, zone_of
from counterplay.soccer.situation import SIDES, Side, other_side

Outcome = Literal["won", "drawn", "lost", "unfinished"]
OUTCOMES: tuple[Outcome, ...] = ("won", "drawn", "lost", "unfinished")

_MATCH_COLUMNS = ("file", "team", "opponent", "side", "outcome", "goals_for", "goals_against", "possession")
COLUMNS = (*_MATCH_COLUMNS, "player", *FIGURES, "received")
TABLE = FileKind.table("a scouting table", COLUMNS)


@dataclass(frozen=True, repr=False)
class ScoutedMatch:
    """All that a report keeps of one match. Pairs are the scouted team's, and then its opponent's."""

    file: str
    team: str
    opponent: str
    side: Side
    goals: tuple[int, int]
    shoot_out: tuple[int, int] | None
    is_finished: bool
    moments: list[MatchMoment]
    opponent_moments: list[MatchMoment]
    formations: dict[tuple[bool, int], Formation]
    places: PackedPlaces

    @classmethod
    def of(cls, match: Match, side: Side, number: int = 0) -> "ScoutedMatch":
        """`number` is what its moments give as their `match`."""
        frames, moments, own = match.frames, MomentFinder(match, side, number), SIDES.index(side)
        return cls(
            match.file,
            match.team(side),
            match.team(other_side(side)),
            side,
            (frames.score[own], frames.score[1 - own]),
            frames.shoot_out and (frames.shoot_out[own], frames.shoot_out[1 - own]),
            frames.mode[-1] == "time_over",
            moments.of(side),
            moments.of(other_side(side)),
            formations_in(match, side, number),
            pack_places(match, side),
        )

    def __repr__(self) -> str:
        return f"<ScoutedMatch {self.team} {self.score} {self.opponent}>"

    @property
    def outcome(self) -> Outcome:
        lead = (
            (self.goals[0] - self.goals[1]) or (self.shoot_out and self.shoot_out[0] - self.shoot_out[1]) or 0
        )
        return (
            "unfinished" if not self.is_finished else "won" if lead > 0 else "lost" if lead < 0 else "drawn"
        )

    @property
    def score(self) -> str:
        """Such as "2-1", or "0-0 (4-3)" after a shoot-out."""
        return "{}-{}".format(*self.goals) + (" ({}-{})".format(*self.shoot_out) if self.shoot_out else "")

    @property
    def possession(self) -> float | None:
        """The share of `play_on` in which the team was the last to have kicked the ball."""
        return _possession([self])

    @cached_property
    def habits(self) -> Habits:
        return Habits(self.moments)

    @cached_property
    def opponent_habits(self) -> Habits:
        return Habits(self.opponent_moments)

    @property
    def all_goals(self) -> list[MatchMoment]:
        """Both teams', in order. Only the scouted team's name their scorer."""
        against = [goal._replace(unum=None, result="against") for goal in self.opponent_habits["goals"]]
        return sorted(self.habits["goals"] + against, key=lambda goal: goal.cycle)

    def summary(self) -> dict[str, object]:
        share = None if self.possession is None else round(self.possession, 3)
        values = self.file, self.team, self.opponent, self.side, self.outcome, *self.goals, share
        return dict(zip(_MATCH_COLUMNS, values, strict=True))

    def to_dict(self) -> dict[str, object]:
        against = self.opponent_habits.counts()
        return self.summary() | {"shoot_out": self.shoot_out, **self.habits.counts(), "against": against}


@dataclass(frozen=True, repr=False)
class ScoutingReport:
    """One team over its matches. Each figure is a list of the moments that it counts."""

    matches: Sequence[ScoutedMatch]
    skipped: Sequence[str] = ()
    """Why each log that is left out was."""

    def __repr__(self) -> str:
        return f"<ScoutingReport on {self.team}, {len(self.matches)} matches>"

    @property
    def names(self) -> list[str]:
        """What the team was called, the commonest first."""
        names = [match.team for match in self.matches]
        return sorted(dict.fromkeys(names), key=lambda name: -names.count(name))

    @property
    def team(self) -> str:
        return self.names[0]

    @property
    def record(self) -> dict[Outcome, int]:
        return {outcome: sum(match.outcome == outcome for match in self.matches) for outcome in OUTCOMES}

    @property
    def goals(self) -> tuple[int, int]:
        """For and against."""
        return sum(match.goals[0] for match in self.matches), sum(match.goals[1] for match in self.matches)

    @property
    def possession(self) -> float | None:
        return _possession(self.matches)

    @cached_property
    def habits(self) -> Habits:
        """The whole team's."""
        return Habits(self._moments)

    @cached_property
    def opponent_habits(self) -> Habits:
        return Habits(moment for match in self.matches for moment in match.opponent_moments)

    @cached_property
    def players(self) -> dict[int, Habits]:
        """By shirt."""
        return _by_player(self._moments, self._whole_formation.places)

    @cached_property
    def pass_network(self) -> dict[tuple[int | None, int | None], list[MatchMoment]]:
        """The completed passes by passer and receiver, the busiest pair first."""
        return grouped(self.habits["completed"], lambda moment: (moment.unum, moment.receiver))

    @cached_property
    def passing_places(self) -> dict[int | None, Place]:
        """By shirt: the mean of where he played and received the passes of the network."""
        places: dict[int | None, list[Place]] = {}
        for moment in self.habits["completed"]:
            places.setdefault(moment.unum, []).append(moment.start)
            places.setdefault(moment.receiver, []).append(moment.end)
        return {unum: (fmean(x for x, _ in at), fmean(y for _, y in at)) for unum, at in places.items()}

    @cached_property
    def zones(self) -> dict[int, Habits]:
        """By index into `ZONES`: what the team did with the ball there."""
        moments = self.habits["on_the_ball"]
        zones = zone_of([each.start[0] for each in moments], [each.start[1] for each in moments]).tolist()
        return {
            zone: Habits(each for each, at in zip(moments, zones, strict=True) if at == zone)
            for zone in range(len(ZONES))
        }

    @cached_property
    def set_plays(self) -> dict[str, Habits]:
        """By kind, such as "corner_kick", the commonest first."""
        kinds = grouped(self.habits["set_plays"], lambda moment: moment.set_play or "")
        return {kind: Habits(moments) for kind, moments in kinds.items()}

    @staticmethod
    def most(figure: str, among: Mapping[int, Habits]) -> tuple[int, Habits]:
        """Which of the `players` or the `zones` has the most of a figure, such as "shots"."""
        return max(among.items(), key=lambda each: len(each[1][figure]))

    def formation(self, with_ball: bool, zone: int | None = None) -> Formation:
        """While the team, or else its opponent, has the ball in a zone of `ZONES`; by default in any."""
        zones = range(len(ZONES)) if zone is None else [zone]
        return Formation.total(
            [match.formations[with_ball, each] for match in self.matches for each in zones]
        )

    def to_dict(self) -> dict[str, object]:
        """As `soccer scout --json` prints it."""
        return {
            "team": self.team,
            "names": self.names,
            "record": self.record,
            "matches": [match.to_dict() for match in self.matches],
            "skipped": list(self.skipped),
            "totals": self.habits.counts(),
            "players": {unum: habits.to_dict() for unum, habits in self.players.items()},
            "set_plays": {kind: habits.to_dict() for kind, habits in self.set_plays.items()},
            "zones": {
                name: self.zones[zone].counts()
                | {"with_ball": self.formation(True, zone).to_dict()}
                | {"without_ball": self.formation(False, zone).to_dict()}
                for zone, name in enumerate(ZONES)
            },
        }

    def to_csv(self) -> str:
        """A row of `COLUMNS` for each match and player."""
        rows: list[Iterable[object]] = [COLUMNS]
        for match in self.matches:
            summary, received = match.summary(), grouped(match.habits["completed"], lambda it: it.receiver)
            for unum, habits in _by_player(match.moments, self.players).items():
                rows.append([*summary.values(), unum, *habits.counts().values(), len(received.get(unum, ()))])
        return csv_text(rows)

    @cached_property
    def _moments(self) -> list[MatchMoment]:
        return [moment for match in self.matches for moment in match.moments]

    @property
    def _whole_formation(self) -> Formation:
        return self.formation(True) + self.formation(False)


def scout(
    logs: StrPath | Iterable[StrPath],
    team: str | Sequence[str],
    *,
    cases: CaseBase | None = None,
    on_error: OnError = stop,
) -> ScoutingReport:
    """The report on one team. Only one log is in memory at a time.

    `logs` are `.rcg` files, folders or zips. `team` is its name, or all the names that it has had.
    `cases` gets the team's cases, for a predictor to start from.
    `on_error` is told of each log that is skipped. By default that raises, unless the log is of other teams.
    """
    matches: list[ScoutedMatch] = []
    skipped: list[str] = []

    def skip(error: InputError) -> None:
        skipped.append(str(error))
        if on_error is not stop or not isinstance(error, OtherTeamsError):
            on_error(error)

    files = find_logs([logs] if isinstance(logs, str | PathLike) else logs, skip)
    for match, side in team_matches(files, [team] if isinstance(team, str) else team, skip):
        matches.append(ScoutedMatch.of(match, side, len(matches)))
        if cases is not None:
            cases.add_match(match, side)
        del match  # Or it would stay in memory while the next one is read.
    if not matches:
        raise InputError("no log of the team could be used")
    return ScoutingReport(matches, skipped)


def _by_player(moments: Sequence[MatchMoment], shirts: Iterable[int]) -> dict[int, Habits]:
    by_shirt = grouped(moments, lambda moment: moment.unum)
    return {unum: Habits(by_shirt.get(unum, ())) for unum in sorted({*shirts, *filter(None, by_shirt)})}


def _possession(matches: Sequence[ScoutedMatch]) -> float | None:
    cycles = [
        (has_ball, each.cycles) for match in matches for (has_ball, _), each in match.formations.items()
    ]
    total = sum(count for _, count in cycles)
    return sum(count for has_ball, count in cycles if has_ball) / total if total else None
