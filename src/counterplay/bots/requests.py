"""What a line of `counterplay stream` may say. `docs/stream.md` describes it."""

from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from counterplay.bots import predicates
from counterplay.bots.bwapi import see_tech, see_unit, see_upgrade
from counterplay.bots.predicates import DETECTION_TAKES, ON, Predicate
from counterplay.errors import UsageError
from counterplay.strategy.game.item import Place
from counterplay.strategy.model import Model
from counterplay.strategy.opponent import ScoutedOpponent

Name = Annotated[str, Meta(max_length=200)]
Moment = int | Name


class Entry(Struct, forbid_unknown_fields=True):
    """One of `ordered`."""

    item: Name
    at: Moment | None = None
    where: Place | None = None

    def tell(self, opponent: ScoutedOpponent, at: Moment) -> None:
        opponent.ordered(self.item, at, where=self.where)


class Absence(Entry):
    count: int = 1

    def tell(self, opponent: ScoutedOpponent, at: Moment) -> None:
        opponent.absent(self.item, at, count=self.count, where=self.where)


class Sighting(Struct, forbid_unknown_fields=True):
    """By one of BWAPI's three kinds of id, or by name."""

    type: int | None = None
    upgrade: int | None = None
    tech: int | None = None
    item: Name | None = None
    at: Moment | None = None
    where: Place | None = None
    unit_id: int | None = None
    hit_points: int = 0
    completed: bool = True
    level: int = 1
    count: int = 1
    progress: float | None = None
    finished: bool = False

    def tell(self, opponent: ScoutedOpponent, at: Moment) -> None:
        if [self.type, self.upgrade, self.tech, self.item].count(None) != 3:
            raise UsageError("each entry of seen is an object with type or upgrade or tech or item")
        by_id = (self.count, self.progress, self.finished) == (1, None, False)
        if not by_id if self.item is None else (self.hit_points, self.completed, self.level) != (0, True, 1):
            raise UsageError(
                "count, progress and finished go with item; hit_points, completed and level with an id"
            )
        which: dict[str, Any] = {"where": self.where, "unit_id": self.unit_id}
        if self.item is not None:
            opponent.seen(
                self.item, at, count=self.count, progress=self.progress, finished=self.finished, **which
            )
        elif self.type is not None:
            see_unit(opponent, self.type, at, hit_points=self.hit_points, completed=self.completed, **which)
        elif self.upgrade is not None:
            see_upgrade(opponent, self.upgrade, at, level=self.level)
        elif self.tech is not None:
            see_tech(opponent, self.tech, at)


class Question(Struct, forbid_unknown_fields=True, tag_field="ask", kw_only=True):
    """Its `ask` names a function of `predicates`, and its other keys are that function's arguments."""

    on: float = ON
    off: float | None = None

    def predicate(self, model: Model) -> Predicate:
        arguments = structs.asdict(self)
        function = getattr(predicates, str(self.__struct_config__.tag))
        made: Predicate = function(*arguments.pop("labels", ()), model=model, **arguments)
        return made


class AskPlays(Question, tag="plays"):
    labels: list[Name]
    labelling: Name | None = None


class AskGoing(Question, tag="going"):
    item: Name
    within: Moment = "2:00"


class AskReady(Question, tag="ready"):
    item: Name
    within: Moment


class AskWarning(AskGoing, tag="warning"):
    notice: Moment = "0:30"


class AskNextTier(Question, tag="next_tier"):
    within: Moment = "1:00"


class AskDetection(Question, tag="needs_detection"):
    within: Moment = DETECTION_TAKES


class Request(Struct, forbid_unknown_fields=True):
    """The entries of its lists are checked one by one, so that a bad one does not cost the others."""

    id: Moment | None = None
    matchup: Name | None = None
    era: Name | None = None
    opponent: Name | None = None
    at: Moment | None = None
    end: bool = False
    observe: list[Any] = []
    seen: list[Any] = []
    absent: list[Any] = []
    ordered: list[Any] = []
    looked: list[Any] = []
    forecast: bool = True
    labels: bool | None = None
    timings: bool | list[Name] = False
    predicates: dict[str, AskPlays | AskGoing | AskReady | AskWarning | AskNextTier | AskDetection] | None = (
        None
    )
