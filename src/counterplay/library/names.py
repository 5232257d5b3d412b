"""A player's name without its clan tag, and a map's name without its league and version."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

SHORTEST_LAST_WORD = 3
"""A name this long also finds those that end in it: `Fox` finds `Tag_Fox`."""

_BRACKETED = re.compile(r"\[[^][]*\]|\][^][]*\[|<[^<>]*>|\{[^{}]*\}|«.*?»|».*?«|\([^()]*\)")
_TAG_AND_PARENTHESIS = re.compile(r"^[^()]*\)(?:\w{1,2}\((?=\w))?([^()]{2,})(?:\(.*)?$")
"""`Tag)Name`, `Tag)Name(` and `Tag)Z(Name`."""
_TAG_AND_DOT = re.compile(r"^.*[.`](?=[^\W\d_][^.`]{3})")
"""`Tag.Name`. Anything shorter after the dot may itself be the tag."""
_TAG_OR_MEMBER = re.compile(r"[^][]+\[([^][]+)\]|([^()]+)\)[^()]+\(")
"""`Name[Tag]` and `Tag)Name(`, which some clans write the other way round."""
_WORD = re.compile(r"[^\W_]+")

_LEAGUE = re.compile(
    r"^(?:\|[^|]*\||(?i:iccup|wgtour|wcg)|[A-Z]{2,5}\d*(?=_| +-))[\s_-]*|^(?i:(?:the|neo|new|sin|신)[\s_]+)+"
)
_VERSION = re.compile(
    r"(?:[\s_-]*(?:(?<![a-z])v(?:er)?\.? ?)?\d+\.\d.*|[\s_-]+(?:obs?|se|remastered|i{2,3}|iv|v?\d))+$", re.I
)
_MAP_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")
_MOST_MAP_WORDS = 16  # A title may have a space after every letter.


@lru_cache(maxsize=4096)
def handle(name: str) -> str:
    """What stays of a name when its player changes clans: `[AB]Red_Fox` and `Cd.red-fox` are `red fox`."""
    bare = whole = _plain(name)
    for pattern, kept in (_TAG_AND_PARENTHESIS, r"\1"), (_BRACKETED, " "), (_TAG_AND_DOT, ""):
        if _WORD.search(shorter := pattern.sub(kept, bare)):
            bare = shorter
    return " ".join(_WORD.findall(bare)) or whole


def tag(name: str) -> str:
    """The part that `handle` drops, where it may be the player's own name. Otherwise nothing."""
    match = _TAG_OR_MEMBER.fullmatch(_plain(name))
    return " ".join(_WORD.findall(match[1] or match[2])) if match else ""


@dataclass(frozen=True, slots=True)
class Nicknames:
    """Who is who in one library."""

    members: frozenset[tuple[str, str]] = frozenset()
    """The handles and tags of names like `Clan[Name]`, in which the tag is the person."""
    players: Sequence[Sequence[str]] = ()
    """The saved aliases: each is one player's names."""

    def person(self, name: str) -> str:
        return tag(name) if (handle(name), tag(name)) in self.members else handle(name)

    def aliases(self, typed: str) -> list[str]:
        """A name, and the saved aliases of whomever it means."""
        saved = (names for names in self.players if any(self._is_spelt(typed, each) for each in names))
        return [typed, *(name for names in saved for name in names)]

    def means(self, typed: str, name: str, *, exact: bool = False) -> bool:
        """Whether somebody who types one name means the other."""
        if exact:
            return typed == name
        _, *saved = self.aliases(typed)
        return self._is_spelt(typed, name) or self.person(name) in map(self.person, saved)

    def _is_spelt(self, typed: str, name: str) -> bool:
        wanted, person = self.person(typed), self.person(name)
        return person == wanted or (len(wanted) >= SHORTEST_LAST_WORD and person.endswith(f" {wanted}"))


@lru_cache(maxsize=4096)
def map_name(title: str) -> str:
    """One name for every version of a map: `| iCCup | Python 1.3 OBS` is `Python`."""
    name = unicodedata.normalize("NFKC", title).strip()
    words = [word.casefold() for word in _MAP_WORD.findall(name)]
    spans = (
        (start, start + length) for start in range(len(words)) for length in range(1, _MOST_MAP_WORDS + 1)
    )
    runs = ("".join(words[start:stop]) for start, stop in spans)
    if known := [run for run in runs if run in _known_maps()]:
        return _known_maps()[max(known, key=len)]
    for clutter in _BRACKETED, _LEAGUE, _LEAGUE, _VERSION:
        if _WORD.search(shorter := clutter.sub("", name).strip()):
            name = shorter
    return " ".join(name.split())


@lru_cache(maxsize=4096)
def map_key(name: str) -> str:
    """A map's name without what its copies spell differently: letter case, spaces and punctuation."""
    return "".join(_WORD.findall(name.casefold())) or name


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


@cache
def _known_maps() -> dict[str, str]:
    table = tomllib.loads(Path(__file__).with_name("maps.toml").read_text("utf-8"))
    return {map_key(each): name for name, others in table.items() for each in (name, *others)}
