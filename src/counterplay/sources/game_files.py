"""A user's catalog and rules, read from TOML and checked whole. `docs/catalog.md` describes them."""

import tomllib
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal
from unicodedata import normalize

import msgspec

from counterplay.errors import CounterplayWarning, InputError, UsageError, did_you_mean
from counterplay.files import InputFile, StrPath, named
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.game.rules import Rules
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.timeline import Timeline
from counterplay.text import decoded
from counterplay.validation import checked

FILE_LIMIT_BYTES = 1 << 20
_ODD_SHARE = 0.01
"""Any log has a few odd games. More than this share of them shows a wrong catalog."""

_Count = Annotated[int, msgspec.Meta(ge=0, le=LAST_FRAME)]
_Frames = Annotated[float, msgspec.Meta(ge=0, le=LAST_FRAME)]
_Names = tuple[str, ...]


class _Keys(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """The keys of a table. A misspelt one would otherwise be ignored in silence."""


class _ItemKeys(_Keys):
    name: str = ""
    aliases: _Names = ()
    frames: _Frames = 0
    earliest: _Frames = 0
    copies: _Count = 1
    starts_with: _Count = 0
    many: bool = False
    minor: bool = False
    needs: _Names = ()
    level_frames: _Count = 0
    counts: tuple[_Count, ...] = ()
    level_needs: tuple[_Names, ...] = ()
    counts_as: str = ""
    walk: _Count = 0
    attacks_alone: bool = False
    game: dict[str, Any] | None = None


class _PlaceKeys(_Keys):
    of: str
    where: str
    own: bool = True
    played: bool = False
    names: _Names = ()
    aliases: _Names = ()


class _ThreatKeys(_Keys):
    first_of: _Names = ()
    earliest: _Count = 0
    name: str = ""
    aliases: _Names = ()


class _FactionKeys(_Keys):
    code: str = ""
    signature: _Names = ()
    supply: tuple[_Count, ...] = ()
    buildings: dict[str, _ItemKeys] | None = None
    units: dict[str, _ItemKeys] | None = None
    upgrades: dict[str, _ItemKeys] | None = None
    places: dict[str, _PlaceKeys] | None = None
    signs: dict[str, _ThreatKeys] | None = None
    threats: dict[str, _ThreatKeys] | None = None


class _EraKeys(_Keys):
    borrows: str = ""


class _CatalogKeys(_Keys):
    horizon: _Count | str
    factions: dict[str, _FactionKeys]
    name: str = ""
    frame_ms: _Frames | None = None
    eras: dict[str, _EraKeys] | None = None
    default_era: str = ""
    watched: _Names = ()
    starting_supply: _Count = 0
    timed_by: Literal["orders", "starts"] = "orders"
    played_until: _Count | str = 0
    labelled_by_orders: _Names = ()


def read_catalog(path: StrPath) -> Catalog:
    with _toml(path) as data:
        checked(data, _CatalogKeys, "the catalog", mapping="a table")
        if data.get("frame_ms") == 0:
            raise InputError("frame_ms must be above zero. For a game of turns, leave it out")
        catalog = Catalog(data)
        if "timed_by" not in data and any(faction.played for faction in catalog.factions.values()):
            catalog = Catalog(data | {"timed_by": "starts"})  # Or its counts could never be learned.
        if catalog.horizon == 0:
            raise InputError("horizon must be at least one frame")
        eras = [catalog.default_era, *(about.get("borrows") for about in catalog.eras.values())]
        _check_names(eras, catalog.eras, "an era")
        _check_names(
            catalog.watched, {key for each in catalog.factions.values() for key in each.row}, "an item"
        )
        for faction in catalog.factions.values():
            keys = [*faction.signature, *(item.counts_as for item in faction.items)]
            _check_names(keys, faction.by_key, f"an item of {faction.name}")
            _ = faction.prerequisites
    return catalog


def with_rules(rulebook: Rulebook, paths: Iterable[StrPath]) -> Rulebook:
    """With more labellings, each named after its file. One of the same name is replaced."""
    catalog, labellings = rulebook.catalog, dict(rulebook.labellings)
    for path in paths:
        with _toml(path) as trees:
            if not trees:
                raise InputError("has no rules: they start with a faction's name in square brackets")
            for faction in catalog.factions.values():
                if not all(map(str.strip, Rules(catalog, faction, {Path(path).stem: trees}).labels)):
                    raise InputError(f"{faction.name} has a label without a name")
        labellings[Path(path).stem] = trees
    return Rulebook(catalog, labellings)


def warn_of_contradictions(path: StrPath, catalog: Catalog, timelines: Iterable[Timeline]) -> None:
    """A model gives no chance to what its catalog forbids, so say where that often happens in the games."""
    orders: Counter[tuple[Faction, str]] = Counter()
    too_soon: dict[tuple[Faction, str, str], list[int]] = defaultdict(list)
    for timeline in timelines:
        faction, first = catalog.faction(timeline.faction), timeline.first
        for key, frame in first.items():
            item = faction.by_key[key]
            if item.copy == item.starts_with + 1 or item.kind == "upgrade":
                orders[faction, key] += 1
                allowed = {
                    f"{need} can be finished": first[need] + faction.by_key[need].build_frames
                    for need in item.needs
                    if need in first
                }
                for what, earliest in (allowed | {"its `earliest`": item.earliest}).items():
                    if frame < earliest:
                        too_soon[faction, key, what].append(earliest - frame)
    faults = [
        f"in {len(frames):,} of {orders[faction, key]:,} games, "
        f"{key} comes up to {max(frames):,} frames before {what}"
        for (faction, key, what), frames in sorted(too_soon.items(), key=lambda pair: -len(pair[1]))
        if len(frames) > max(_ODD_SHARE * orders[faction, key], 1)
    ]
    if faults:
        listed = "; ".join(faults[:5]) + "; and more" * (len(faults) > 5)
        message = (
            f"{path}: does not fit these games, and the model would give no chance to such orders: {listed}"
        )
        warnings.warn(message, CounterplayWarning, stacklevel=3)


@contextmanager
def _toml(path: StrPath) -> Iterator[dict[str, Any]]:
    """Yield a file's data. Whatever the block finds wrong with it names the file."""
    content = InputFile(Path(path)).read(FILE_LIMIT_BYTES)
    with named(path):
        try:
            # Text that is copied from a web page has no-break spaces, and macOS may split off accents.
            yield tomllib.loads(normalize("NFC", decoded(content, path)).replace("\xa0", " "))
        except KeyError as error:
            raise InputError(f"lacks the key {error}") from error
        except (tomllib.TOMLDecodeError, RecursionError, UsageError) as error:
            raise InputError(str(error)) from error


def _check_names(names: Iterable[str | None], known: Collection[str], what: str) -> None:
    for name in names:
        if name is not None and name not in known:
            raise InputError(f"{name!r} is not {what}.{did_you_mean(name, known)}")
