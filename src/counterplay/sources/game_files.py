"""A user's catalog and rules, read from TOML and checked whole. `docs/catalog.md` describes them."""

import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.files import InputFile, StrPath, named
from counterplay.strategy.game.catalog import Catalog
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.game.rules import Rules
from counterplay.strategy.rulebook import Rulebook

FILE_LIMIT_BYTES = 1 << 20

# A shape is a table of shapes, a list of one shape, or the types of a plain value.
_ANY_NAME = "*"
_TEXT, _WHOLE, _FLAG = (str,), (int,), (bool,)
_TYPE_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a fraction",
    bool: "true or false",
    dict: "a table",
}
_NAMED = {"name": _TEXT, "aliases": [_TEXT]}
_ITEM = {
    **_NAMED,
    **dict.fromkeys(["frames", "earliest"], (int, float)),
    **dict.fromkeys(["copies", "starts_with"], _WHOLE),
    **dict.fromkeys(["many", "minor"], _FLAG),
    "needs": [_TEXT],
    "level_needs": [[_TEXT]],
    "counts_as": _TEXT,
    "game": (dict,),
}
_FACTION = {
    **{section: {_ANY_NAME: _ITEM} for section in ("buildings", "units", "upgrades")},
    "code": _TEXT,
    "signature": [_TEXT],
    "places": {_ANY_NAME: {"of": _TEXT, "where": _TEXT, "names": [_TEXT], "aliases": [_TEXT]}},
    "threats": {_ANY_NAME: {**_NAMED, "first_of": [_TEXT]}},
}
_CATALOG = {
    "name": _TEXT,
    "frame_ms": (int, float),
    "horizon": (int, str),
    "eras": {_ANY_NAME: {"borrows": _TEXT}},
    "default_era": _TEXT,
    "watched": [_TEXT],
    "factions": {_ANY_NAME: _FACTION},
}


def read_catalog(path: StrPath) -> Catalog:
    with _toml(path) as data:
        _check(data, _CATALOG, "")
        if data.get("frame_ms") == 0:
            raise InputError("frame_ms must be above zero. For a game of turns, leave it out")
        catalog = Catalog(data)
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


@contextmanager
def _toml(path: StrPath) -> Iterator[dict[str, Any]]:
    """Yield a file's data. Whatever the block finds wrong with it names the file."""
    content = InputFile(Path(path)).read(FILE_LIMIT_BYTES)
    with named(path):
        try:
            yield tomllib.loads(content.decode("utf-8-sig"))
        except KeyError as error:
            raise InputError(f"lacks the key {error}") from error
        except (tomllib.TOMLDecodeError, UnicodeDecodeError, UsageError) as error:
            raise InputError(str(error)) from error


def _check(value: object, shape: Any, where: str) -> None:
    """A misspelt key would otherwise be ignored in silence, and a wrong type fail far from its cause."""
    if isinstance(shape, Mapping) and isinstance(value, dict):
        for key, inner in value.items():
            if key not in shape and _ANY_NAME not in shape:
                advice = did_you_mean(key, shape) or f" It takes {', '.join(shape)}."
                raise InputError(f"{where or 'it'} has the unknown key {key!r}.{advice}")
            _check(inner, shape.get(_ANY_NAME) or shape[key], f"{where}.{key}".lstrip("."))
    elif isinstance(shape, list) and isinstance(value, list):
        for inner in value:
            _check(inner, shape[0], f"an entry of {where}")
    elif not isinstance(shape, tuple):
        raise InputError(
            f"{where} must be {'a list' if isinstance(shape, list) else 'a table'}, not {value!r}"
        )
    elif type(value) not in shape:
        raise InputError(f"{where} must be {' or '.join(map(_TYPE_NAMES.__getitem__, shape))}, not {value!r}")
    elif isinstance(value, int | float) and not 0 <= value <= LAST_FRAME:
        raise InputError(f"{where} must lie between 0 and {LAST_FRAME:,}, and {value!r} does not")


def _check_names(names: Iterable[str | None], known: Collection[str], what: str) -> None:
    for name in names:
        if name is not None and name not in known:
            raise InputError(f"{name!r} is not {what}.{did_you_mean(name, known)}")
