"""A build as players write it: supply, time and item, without the workers and the routine."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TYPE_CHECKING

from counterplay.broodwar import CLOCK
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Item, copy_key

if TYPE_CHECKING:
    from counterplay.broodwar.playback import BuildStep, Side

BATCH_FRAMES = 240
"""What begins within ten seconds of the first of its kind is written with it: "6 Zerglings"."""
ROUTINE_COPIES = 4
"""Supply and static defence are written until there are this many. Then they go without saying."""
OPENING_FRAMES = 7200
"""After 5:00, a cancelled building is no part of the build."""
_NO_PLURAL = ("s", "Scourge", "Templar", "Adun")


@dataclass(frozen=True, slots=True)
class BuildLine:
    """One line of a written build."""

    frame: int
    supply: int | None
    """None where the count no longer holds up."""
    doubtful: bool
    item: str
    """The key of its type."""
    copy: int
    """Which of its type the first of them is. Of an upgrade, the level."""
    name: str
    count: int = 1
    note: str = ""
    """Such as "2nd base", "proxy", "gas trick" or "cancelled"."""

    @property
    def supply_text(self) -> str:
        """`12`, `31?` for a doubtful count, or nothing."""
        return "" if self.supply is None else f"{self.supply}{'?' * self.doubtful}"

    @property
    def text(self) -> str:
        """`Hatchery (2nd base)`, `6 Zerglings`."""
        what = self.name if self.count == 1 else f"{self.count} {plural(self.name)}"
        return f"{what} ({self.note})" if self.note else what

    def __str__(self) -> str:
        return f"{self.supply_text:>4} {CLOCK.text(self.frame):>5}  {self.text}"


def build_lines(
    faction: Faction, first: Mapping[str, int], side: Side | None, until: float = math.inf
) -> list[BuildLine]:
    """A player's build. Without a playback, and after its end, it has only the first of each item."""
    lines = _played_lines(faction, first, side, until) if side else []
    lines += _first_lines(faction, first, side.until if side else -1)
    return sorted((line for line in lines if line.frame <= until), key=attrgetter("frame"))


def _played_lines(faction: Faction, first: Mapping[str, int], side: Side, until: float) -> list[BuildLine]:
    bases = {first[item.key]: item for item in _expansions(faction) if item.key in first}
    taken_back = [
        step
        for step in side.cancelled
        if step.purpose or (faction.by_key[step.item].kind == "building" and step.frame < OPENING_FRAMES)
    ]
    lines: list[BuildLine] = []
    latest: dict[str, int] = {}
    worker = next(item.key for item in faction.items if _is_worker(item))
    made = [step for step in side.steps if step.item != worker and step.frame <= until]
    for step in sorted(made + taken_back, key=attrgetter("frame")):
        item = faction.by_key[step.item]
        base = bases.pop(step.frame) if item.is_given and step.frame in bases and not step.cancelled else None
        note = _note(step, base)
        last = lines[latest[item.key]] if item.key in latest else None
        if last and last.note == note and item.kind != "upgrade" and step.frame <= last.frame + BATCH_FRAMES:
            lines[latest[item.key]] = replace(last, count=last.count + 1)
        elif note or _is_written(step, item, faction, is_first=last is None):
            latest[item.key] = len(lines)
            name = (
                faction.by_key.get(copy_key(item.key, step.copy), item).name
                if item.kind == "upgrade"
                else item.name
            )
            lines.append(
                BuildLine(step.frame, step.supply, step.doubtful, item.key, step.copy, name, note=note)
            )
    floated = [(frame, base) for frame, base in bases.items() if frame <= side.until]
    return lines + [
        BuildLine(frame, None, False, base.type, base.copy, base.name, note="floated")
        for frame, base in floated
    ]


def _note(step: BuildStep, base: Item | None) -> str:
    if step.purpose:
        return step.purpose
    where = [base.name] if base else ["proxy"] if step.place == "proxy" else []
    return ", ".join(where if step.cancelled is None else [*where, "cancelled"])


def _is_written(step: BuildStep, item: Item, faction: Faction, *, is_first: bool) -> bool:
    if item.minor or item.many or item.key == "photon_cannon":
        return step.copy - item.starts_with <= ROUTINE_COPIES
    if item.kind == "unit":
        return is_first
    return is_first or step.supply is not None or copy_key(item.key, step.copy) in faction.row


def _first_lines(faction: Faction, first: Mapping[str, int], after: int) -> Iterator[BuildLine]:
    """An expansion or a proxy is a note on the building that was ordered with it."""
    items = [(faction.by_key[key], frame) for key, frame in first.items() if frame > after]
    notes = {(item.of, frame): item for item, frame in items if item.of}
    for item, frame in items:
        if not (item.members or item.of or item.played or _is_worker(item)):
            placed = notes.pop((item.type, frame), None)
            note = "" if placed is None else "proxy" if placed.place == "proxy" else placed.name
            name = item.name if item.kind == "upgrade" else faction.by_key[item.type].name
            yield BuildLine(frame, None, False, item.type, item.copy, name, note=note)
    for (_, frame), base in notes.items():
        yield BuildLine(frame, None, False, base.type, base.copy, base.name, note="floated")


def _expansions(faction: Faction) -> list[Item]:
    return [item for item in faction.items if item.place == "natural"]


def _is_worker(item: Item) -> bool:
    return item.kind == "unit" and item.starts_with > 1


def plural(name: str) -> str:
    """Of a building's or a unit's name."""
    if name.endswith("us"):
        return name + "es"
    if name.endswith(_NO_PLURAL):
        return name
    return name[:-1] + "ies" if name.endswith("y") and not name.endswith("ay") else name + "s"
