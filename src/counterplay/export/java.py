"""The strategy model as one Java class, and the file of tables that it reads from the class path."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from counterplay.errors import UsageError
from counterplay.export.c_source import render
from counterplay.export.strategy_kernels import BY_HAND, translated
from counterplay.export.strategy_tables import game_tables, numbered_items, reads_all_evidence
from counterplay.export.translator.java import KEYWORDS, JavaProgram
from counterplay.outputs import FileKind
from counterplay.strategy.game.catalog import RANDOM, Matchup, folded
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.model import Model

WEIGHTS_SUFFIX = ".weights"
_SIGNATURE = b"CPJAVA\r\n"
JAVA_WEIGHTS = FileKind.starting("the weights of an exported model", _SIGNATURE)
_OWN_NAME = "\0"


class JavaExport(NamedTuple):
    source: str
    weights: bytes
    """For a file of the class's name, with `WEIGHTS_SUFFIX`."""


class Spelling(NamedTuple):
    """One way to write what has this number."""

    text: str
    number: int


class Vocabulary(NamedTuple):
    """The names that the interface takes."""

    items: Sequence[Spelling]
    matchups: Sequence[Spelling]
    """His faction times one more than there are factions, plus mine."""
    eras: Sequence[Spelling]
    labellings: Sequence[Spelling]
    faction_names: Sequence[str]


def strategy_class(model: Model, name: str = "Counterplay", package: str | None = None) -> JavaExport:
    """Java 8 that gives the same forecasts as `Opponent` with this model and `strict=False`."""
    for word in name, *(package.split(".") if package is not None else ()):
        if not re.fullmatch(r"[A-Za-z_]\w*", word, re.ASCII) or KEYWORDS.fullmatch(word):
            raise UsageError(f"{word!r} cannot name a class or a package in Java: try Counterplay.java")
    program, catalog = JavaProgram(BY_HAND), model.catalog
    vocabulary = Vocabulary(
        [*_item_spellings(model)],
        [*_matchup_spellings(model)],
        [Spelling(era, number) for number, era in enumerate(catalog.eras)],
        [Spelling(labelling, number) for number, labelling in enumerate(model.rulebook.labellings)],
        [*catalog.factions],
    )
    vocabulary_table = program.table("names", vocabulary)
    kernels = translated(program, game_tables(model), "game")
    weights = _SIGNATURE + program.data
    source = render(
        "java/class.java.jinja",
        name=_OWN_NAME,
        package=package,
        kernels=kernels,
        vocabulary_table=vocabulary_table,
        weights={
            "suffix": WEIGHTS_SUFFIX,
            "size": len(weights),
            "start": len(_SIGNATURE),
            "checksum": zlib.crc32(weights),
        },
        catalog=catalog,
        last_frame=LAST_FRAME,
        reads_all_evidence=reads_all_evidence(model),
    )
    if name in re.findall(r"\b[A-Z]\w*|\bjava\b", re.sub(r'/\*.*?\*/|".*?"', "", source, flags=re.DOTALL)):
        raise UsageError(f"the class uses the name {name!r} for something else: try Counterplay.java")
    return JavaExport(source.replace(_OWN_NAME, name), bytes(weights))


def _item_spellings(model: Model) -> Iterator[Spelling]:
    """Each key, and each other name that no two factions read differently."""
    keys, factions = numbered_items(model), model.catalog.factions.values()
    for name in dict.fromkeys(name for each in factions for name in each.names()):
        meant, *others = {item.key for each in factions if (item := each.find(name))}
        if not others:
            yield Spelling(folded(name), keys.index(meant))
    yield from (Spelling(key, number) for number, key in enumerate(keys))


def _matchup_spellings(model: Model) -> Iterator[Spelling]:
    catalog = model.catalog
    for his, mine in product([*model.factions, RANDOM], [*catalog.factions.values(), RANDOM, None]):
        against = catalog.faction_number(mine.name if mine else None)
        number = catalog.faction_number(his.name) * (len(catalog.factions) + 1) + against
        pairs = [(his.code, mine.code), (his.name, mine.name)] if mine else [(his.code,), (his.name,)]
        spellings = (folded(word.join(pair)) for pair in pairs for word in ("v", "vs"))
        yield from (Spelling(each, number) for each in dict.fromkeys([*spellings, str(Matchup(his, mine))]))
