"""The protocol of `counterplay stream`: one JSON object in, one out. `docs/stream.md` describes it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec

from counterplay.bots.memory import READ_FOLDER, WRITE_FOLDER, Memory
from counterplay.bots.predicates import Predicate
from counterplay.bots.requests import (
    Absence,
    Entry,
    Loss,
    Name,
    OwnItem,
    PredicateRequest,
    Request,
    SeenRequest,
)
from counterplay.broodwar.advising import advise
from counterplay.errors import CounterplayError, CounterplayWarning, UsageError
from counterplay.files import StrPath
from counterplay.json_lines import parse_line
from counterplay.strategy.history import History
from counterplay.strategy.model import Model
from counterplay.strategy.opponent import ScoutedOpponent
from counterplay.validation import checked

LINE_LIMIT_BYTES = 1 << 20
_LONGEST_MESSAGE = 1000

Answer = dict[str, Any]

_SHAPES: dict[str, Any] = {
    "observe": Name,
    "seen": SeenRequest,
    "absent": Absence,
    "ordered": Entry,
    "destroyed": Loss,
    "mine": OwnItem,
    "looked": Name,
    "glanced": Name,
}
"""Of each list's entries. A look comes last, as it is about whatever was not seen."""


class Stream:
    """One game after another, each against one opponent."""

    def __init__(
        self,
        model: Model,
        *,
        read: StrPath = READ_FOLDER,
        write: StrPath = WRITE_FOLDER,
        ladder: History | None = None,
    ) -> None:
        """`read` and `write` are the memory's folders. Each game starts from `ladder`, if there is one."""
        self._model, self._read, self._write, self._ladder = model, read, write, ladder
        self._opponent: ScoutedOpponent | None = None
        self._memory: Memory | None = None
        self._frame = 0
        self._predicates: dict[str, tuple[PredicateRequest, Predicate]] = {}
        for faction in model.factions:
            model.forecaster(faction).compile()

    def answer(self, line: bytes) -> Answer:
        """Whatever is wrong with a request is its answer's `error`."""
        answer: Answer = {}
        try:
            parsed = parse_line(line, LINE_LIMIT_BYTES, "the request")
            if isinstance(parsed, dict) and type(parsed.get("id")) in (int, str):
                answer["id"] = parsed["id"]
            self._serve(checked(parsed, Request, "the request", lenient=True), answer)
        except CounterplayError as error:
            answer["error"] = str(error)[:_LONGEST_MESSAGE]
        return answer

    def answer_line(self, line: bytes) -> bytes:
        return msgspec.json.encode(self.answer(line)) + b"\n"

    def start(self, matchup: str, era: str | None = None, name: str | None = None) -> None:
        """A new game. With the opponent's name, it starts from his earlier ones and can be added to them."""
        self._opponent, self._frame = None, 0
        self._memory = None if name is None else Memory(name, read=self._read, write=self._write)
        history = self._memory.history(model=self._model, era=era) if self._memory else None
        if self._ladder:
            history = replace(history or History(), ladder=self._ladder.ladder)
        self._opponent = ScoutedOpponent(matchup, model=self._model, era=era, history=history, strict=False)
        for _, predicate in self._predicates.values():
            predicate.holds = False

    def _serve(self, request: Request, answer: Answer) -> None:
        if request.matchup is not None:
            with _warnings_into(answer):
                self.start(request.matchup, request.era, request.opponent)
        elif request.era is not None or request.opponent is not None:
            raise UsageError("era and opponent go with matchup, which starts a game")
        if request.predicates is not None:
            self._predicates = {
                name: self._predicate(name, each) for name, each in request.predicates.items()
            }
        if (opponent := self._opponent) is None:
            raise UsageError('no game has started: send {"matchup": "ZvT"}, with the opponent first')

        if request.at is not None:
            self._frame = self._model.catalog.clock.frames(request.at)
        faults = []
        if any(getattr(request, verb) for verb in _SHAPES):
            with _warnings_into(answer):
                faults = [*self._observe(opponent, request)]
            if request.at is None:
                self._frame = max([self._frame, *(each.frame for each in opponent.observations[-1:])])
        if request.end:
            memory, self._memory, self._opponent = self._memory, None, None
            if memory:
                with _warnings_into(answer):
                    memory.remember(opponent, self._frame)
        if faults:
            raise UsageError("; ".join(faults))
        if request.forecast:
            self._forecast(opponent, request, answer)

    def _forecast(self, opponent: ScoutedOpponent, request: Request, answer: Answer) -> None:
        forecast = opponent.forecast(self._frame)
        unnamed = not (forecast.labels.get("strategy") or forecast.labels.get("opening"))
        answer |= forecast.to_dict(
            labels=unnamed if request.labels is None else request.labels, timings=request.timings
        )
        if request.army is not False:
            army = forecast.army(None if request.army is True else request.army)
            answer["army"] = {key: count.to_dict() for key, count in army.items()}
        if request.prepare:
            advice = advise(opponent, self._frame, explain=False)
            answer["prepare"] = [each.to_dict() for each in advice.preparations]
        if self._predicates:
            answer["predicates"] = {
                name: {"holds": predicate(forecast), "probability": predicate.probability}
                for name, (_, predicate) in self._predicates.items()
            }

    def _observe(self, opponent: ScoutedOpponent, request: Request) -> Iterator[str]:
        """Yields what is wrong with each observation. A bad one does not cost the others."""
        for verb, shape in _SHAPES.items():
            for given in getattr(request, verb):
                try:
                    entry = checked(given, shape, f"an entry of {verb}", lenient=True)
                    if verb == "observe":
                        opponent.observe(entry)
                    elif verb in ("looked", "glanced"):
                        opponent.looked(entry, self._frame, glance=verb == "glanced")
                    else:
                        entry.tell(opponent, self._frame if entry.at is None else entry.at)
                except CounterplayError as error:
                    yield str(error)

    def _predicate(self, name: str, question: PredicateRequest) -> tuple[PredicateRequest, Predicate]:
        """One that is sent again unchanged keeps its state."""
        if name in self._predicates and self._predicates[name][0] == question:
            return self._predicates[name]
        return question, question.predicate(self._model)


@contextmanager
def _warnings_into(answer: Answer) -> Iterator[None]:
    with warnings.catch_warnings(record=True, action="always", category=CounterplayWarning) as caught:
        try:
            yield
        finally:
            if caught:
                answer.setdefault("warnings", []).extend(str(each.message) for each in caught)
