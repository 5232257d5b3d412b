"""What a line of `counterplay stream` may say. `docs/stream.md` describes it."""

from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from counterplay.bots import predicates
from counterplay.bots.bwapi import my_unit, see_research, see_tech, see_unit, see_upgrade, unit_destroyed
from counterplay.bots.predicates import DETECTION_TAKES, ON, RUSH_ON, Predicate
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
    glance: bool = False

    def tell(self, opponent: ScoutedOpponent, at: Moment) -> None:
        opponent.absent(self.item, at, count=self.count, where=self.where, glance=self.glance)


class Loss(Struct, forbid_unknown_fields=True):
    """One of `destroyed`."""

    type: int | None = None
    item: Name | None = None
    at: Moment | None = None
    where: Place | None = None
    unit_id: int | None = None
    cancelled: bool = False

    def tell(self, opponent: ScoutedOpponent, at: Moment) -> None:
        which: dict[str, Any] = {"where": self.where, "unit_id": self.unit_id}
        if self.item is not None and self.type is None:
            opponent.destroyed(self.item, at, cancelled=self.cancelled, **which)
        elif self.type is not None and self.item is None:
            unit_destroyed(opponent, self.type, at, completed=not self.cancelled, **which)
        else:
            raise UsageError("each entry of destroyed is an object with type or item")


class OwnItem(Struct, forbid_unknown_fields=True):
    """One of `mine`."""

    type: int | None = None
    item: Name | None = None
    at: Moment | None = None
    count: int = 1

    def tell(self, opponent: ScoutedOpponent, at: Moment) -> None:
        if self.item is not None and self.type is None:
            opponent.mine(self.item, at, count=self.count)
        elif self.type is not None and self.item is None:
            my_unit(opponent, self.type, at, count=self.count)
        else:
            raise UsageError("each entry of mine is an object with type or item")


class SeenRequest(Struct, forbid_unknown_fields=True):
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
    supply: int | None = None
    researching: bool = False

    def tell(self, opponent: ScoutedOpponent, at: Moment) -> None:
        if [self.type, self.upgrade, self.tech, self.item].count(None) != 3:
            raise UsageError("each entry of seen is an object with type or upgrade or tech or item")
        suits_id = (self.count, self.progress, self.finished, self.supply) == (1, None, False, None)
        suits_item = (self.hit_points, self.completed, self.level, self.researching) == (0, True, 1, False)
        if not (suits_id if self.item is None else suits_item):
            raise UsageError(
                "count, progress, finished and supply go with item; "
                "hit_points, completed, researching and level with an id"
            )
        which: dict[str, Any] = {"where": self.where, "unit_id": self.unit_id}
        if self.item is not None:
            which |= {"count": self.count, "supply": self.supply}
            opponent.seen(self.item, at, progress=self.progress, finished=self.finished, **which)
        elif self.type is not None:
            see_unit(opponent, self.type, at, hit_points=self.hit_points, completed=self.completed, **which)
            if self.researching:
                see_research(opponent, self.type, at)
        elif self.upgrade is not None:
            see_upgrade(opponent, self.upgrade, at, level=self.level)
        elif self.tech is not None:
            see_tech(opponent, self.tech, at)


class PredicateRequest(Struct, forbid_unknown_fields=True, tag_field="ask", kw_only=True):
    """Its `ask` names a function of `predicates`, and its other keys are that function's arguments."""

    on: float = ON
    off: float | None = None

    def predicate(self, model: Model) -> Predicate:
        arguments = structs.asdict(self)
        function = getattr(predicates, str(self.__struct_config__.tag))
        made: Predicate = function(*arguments.pop("labels", ()), model=model, **arguments)
        return made


class AskPlays(PredicateRequest, tag="plays"):
    labels: list[Name]
    labelling: Name | None = None


class AskGoing(PredicateRequest, tag="going"):
    item: Name
    within: Moment = "2:00"


class AskReady(PredicateRequest, tag="ready"):
    item: Name
    within: Moment


class AskWarning(AskGoing, tag="warning"):
    notice: Moment = "0:30"


class AskNextTier(PredicateRequest, tag="next_tier"):
    within: Moment = "1:00"


class AskDetection(PredicateRequest, tag="needs_detection"):
    within: Moment = DETECTION_TAKES


class AskWorkerRush(PredicateRequest, tag="worker_rush"):
    pass


class AskBunkerRush(PredicateRequest, tag="bunker_rush", kw_only=True):
    on: float = RUSH_ON


class AskGasSteal(AskBunkerRush, tag="gas_steal"):
    pass


class AskRush(AskBunkerRush, tag="rush"):
    pressure: bool = False


AnyPredicate = (
    AskPlays
    | AskGoing
    | AskReady
    | AskWarning
    | AskNextTier
    | AskDetection
    | AskRush
    | AskWorkerRush
    | AskBunkerRush
    | AskGasSteal
)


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
    destroyed: list[Any] = []
    mine: list[Any] = []
    looked: list[Any] = []
    glanced: list[Any] = []
    forecast: bool = True
    labels: bool | None = None
    timings: bool | list[Name] = False
    army: bool | Moment = False
    prepare: bool = False
    predicates: dict[str, AnyPredicate] | None = None
