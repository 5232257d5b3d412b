"""The file that holds one opponent's games. `docs/formats.md` has the format, which C and Java share."""

import re
import zlib
from dataclasses import dataclass
from urllib.parse import quote

from counterplay.errors import InputError

FORMAT_VERSION = 2
SIGNATURE = "counterplay memory"
KEPT_GAMES = 30
MOST_PLAYED = 99_999_999
SIZE_LIMIT_BYTES = 4 << 20
WORD_LIMIT = 200
NAME_LIMIT = 32
UNKNOWN = "?"
MINE = "my:"
"""Before an item of the bot's own build."""
STALE_SECONDS = 5
"""A lock that is older was left by a writer that was killed."""

_NUMBER, _WORD = rb"\d{1,8}", rb"[!-~]{1,%d}" % WORD_LIMIT
_BOUND = rb"(?: (?:-|-?%s))" % _NUMBER
_VERSION = re.compile(rb"%s (%s)\n" % (SIGNATURE.encode(), _NUMBER))
_PLAYED = re.compile(rb"played (%s)" % _NUMBER)
_GAME = re.compile(rb"game (%s) (%s) (%s)" % (_WORD, _WORD, _NUMBER))
_ITEM = re.compile(rb"%s%s{4}(?:%s{5})?" % (_WORD, _BOUND, _BOUND))


class DamagedError(InputError):
    """A file is not a whole memory, as opposed to one that a later release wrote."""


@dataclass(frozen=True, slots=True)
class SeenGame:
    """What was seen of one game, with no model's opinion of it. Names are as `word` spells them."""

    faction: str
    against: str
    end: int
    bounds: tuple[tuple[str, tuple[int | None, ...]], ...]
    """Each item with its four or nine numbers, or None where there is no bound."""


@dataclass(frozen=True, slots=True)
class MemoryFile:
    played: int = 0
    """How many games were ever added, which tells the later of two copies."""
    games: tuple[SeenGame, ...] = ()
    """The last few, oldest first."""

    def with_game(self, game: SeenGame) -> "MemoryFile":
        return MemoryFile(min(self.played + 1, MOST_PLAYED), (*self.games, game)[-KEPT_GAMES:])


def word(name: str, prefix: str = "") -> str:
    """A catalog's name without spaces, in ASCII."""
    return (prefix + quote(name, safe="#"))[:WORD_LIMIT] or "%"


def file_stem(opponent: str | bytes) -> str:
    """One that no name can turn into a path, a device or another opponent's file."""
    name = opponent.encode(errors="surrogatepass") if isinstance(opponent, str) else opponent
    plain = re.sub(rb"[^a-z0-9]", b"_", name[:NAME_LIMIT].lower())
    return f"counterplay-{plain.decode()}-{zlib.crc32(name):08x}"


def written(record: MemoryFile) -> bytes:
    lines = [f"{SIGNATURE} {FORMAT_VERSION}", f"played {record.played}"]
    for game in record.games:
        lines.append(f"game {game.faction} {game.against} {game.end}")
        for item, frames in game.bounds:
            lines.append(" ".join([item, *("-" if frame is None else str(frame) for frame in frames)]))
    body = "".join(f"{line}\n" for line in lines).encode()
    return body + _ending(body)


def parsed(content: bytes) -> MemoryFile:
    content = content.replace(b"\r", b"")
    version = _VERSION.match(content)
    if version and int(version[1]) > FORMAT_VERSION:
        raise InputError(
            f"is a memory of format {int(version[1])}, and this counterplay reads up to format "
            f"{FORMAT_VERSION}: upgrade counterplay"
        )
    body = content[: -len(_ending(b""))]
    if not version or not body.endswith(b"\n") or content != body + _ending(body):
        raise DamagedError("is not a memory file, or a damaged one")
    first, *lines = body[version.end() : -1].split(b"\n")
    if not (played := _PLAYED.fullmatch(first)):
        raise DamagedError("is a damaged memory: it does not say how many games were played")
    games: list[tuple[re.Match[bytes], list[tuple[str, tuple[int | None, ...]]]]] = []
    for number, line in enumerate(lines, 3):
        if game := _GAME.fullmatch(line):
            games.append((game, []))
        elif games and _ITEM.fullmatch(line):
            item, *frames = line.decode().split(" ")
            games[-1][1].append((item, tuple(None if frame == "-" else int(frame) for frame in frames)))
        else:
            raise DamagedError(f"is a damaged memory: line {number} is neither a game nor an item")
    seen = (SeenGame(game[1].decode(), game[2].decode(), int(game[3]), tuple(items)) for game, items in games)
    return MemoryFile(int(played[1]), tuple(seen))


def _ending(body: bytes) -> bytes:
    return b"end %08x\n" % zlib.crc32(body)
