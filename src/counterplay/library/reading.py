"""A worker's share of an ingest: files in, and out comes what a library stores of them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from counterplay.broodwar.replay.reader import FILE_LIMIT_BYTES, Replay, parse_replay
from counterplay.errors import CounterplayError, InputError
from counterplay.files import InputFile
from counterplay.library.archive import Location, Original, cut
from counterplay.library.labelling import Labelled, in_groups, label_replays
from counterplay.library.replay_table import summarised
from counterplay.library.revision import rules_revision

BATCH_FILES, BATCH_BYTES = 64, 16 << 20


class FileContent(NamedTuple):
    """A file that was read for a worker on another machine."""

    name: str
    content: bytes | InputError


class Candidate(NamedTuple):
    """A replay that is ready to be stored, unless the library has its game."""

    summary: Replay
    labelled: Labelled
    original: Original | Location | None
    """Its bytes, or where the library already has them."""
    stamp: str = ""
    """Of the file that it was read from."""

    @property
    def size(self) -> int:
        """About how many bytes of memory it takes."""
        own = self.original
        return self.summary.orders.nbytes + (
            len(own.before) + len(own.after) if isinstance(own, Original) else 0
        )


class ReadBatch(NamedTuple):
    candidates: list[Candidate]
    maps: dict[str, bytes]
    errors: list[InputError]


Files = Mapping[str, InputFile | FileContent]
"""By stamp."""


def batched(files: Mapping[str, InputFile], *, with_content: bool) -> Iterator[Files]:
    """Shares for `read_batch`. A worker on another machine needs the files' content."""
    batch: dict[str, InputFile | FileContent] = {}
    size = 0
    for stamp, file in files.items():
        batch[stamp] = _content(file) if with_content else file
        size += file.size
        if len(batch) == BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def read_batch(files: Files, revision: str) -> ReadBatch:
    """`revision` is that of the rules which the caller's library is labelled by."""
    if revision != rules_revision():
        raise CounterplayError("a worker has another version of counterplay: install the same one everywhere")
    batch = ReadBatch([], {}, [])
    originals: dict[str, Original] = {}

    def replays() -> Iterator[Replay]:
        for stamp, file in files.items():
            name, content = file if isinstance(file, FileContent) else _content(file)
            try:
                if isinstance(content, InputError):
                    raise content
                replay = parse_replay(name, content)
            except InputError as error:
                batch.errors.append(InputError(*error.args))  # Without the traceback, which holds the bytes.
                continue
            originals[stamp], scenario = cut(name, content)
            batch.maps[originals[stamp].map] = scenario
            yield replay

    found = _summarised_and_labelled(replays())
    for (summary, labelled), (stamp, original) in zip(found, originals.items(), strict=True):
        if labelled.rows:
            batch.candidates.append(Candidate(summary, labelled, original, stamp))
        else:
            batch.errors.append(InputError(f"{summary.file}: has no players"))
    return batch


def candidates(replays: Iterable[Replay], originals: Iterable[Location | None]) -> list[Candidate]:
    """Of games that a library holds, or once held."""
    found = zip(_summarised_and_labelled(replays), originals, strict=True)
    return [Candidate(summary, labelled, original) for (summary, labelled), original in found]


def _summarised_and_labelled(replays: Iterable[Replay]) -> list[tuple[Replay, Labelled]]:
    pairs = (zip(map(summarised, group), label_replays(group), strict=True) for group in in_groups(replays))
    return [*chain.from_iterable(pairs)]


def _content(file: InputFile) -> FileContent:
    # A name from another code page is no valid text, and a table holds nothing else.
    name = str(file).encode(errors="replace").decode()
    try:
        return FileContent(name, file.read(FILE_LIMIT_BYTES))
    except InputError as error:
        return FileContent(name, error)
