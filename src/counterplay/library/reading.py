"""A worker's share of an ingest: files in, and out comes what a library stores of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from counterplay.broodwar.replay.reader import FILE_LIMIT_BYTES, Replay, parse_replay
from counterplay.errors import CounterplayError, InputError
from counterplay.files import InputFile
from counterplay.library.archive import Location, Original, cut
from counterplay.library.labelling import Labelled, label_replays
from counterplay.library.replay_table import summarised
from counterplay.library.revision import rules_revision

BATCH_FILES, BATCH_BYTES = 64, 6 << 20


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


class ReadBatch(NamedTuple):
    candidates: list[Candidate]
    maps: dict[str, bytes]
    errors: list[InputError]


Files = Mapping[str, InputFile | FileContent]
"""By stamp."""


def batched(files: Mapping[str, InputFile], *, with_content: bool) -> Iterator[Files]:
    batch: dict[str, InputFile | FileContent] = {}
    size = 0
    for stamp, file in files.items():
        batch[stamp] = sent = _content(file) if with_content else file
        if isinstance(sent, FileContent) and isinstance(sent.content, bytes):
            size += len(sent.content)
        if len(batch) == BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def read_batch(files: Files, revision: str) -> ReadBatch:
    if revision != rules_revision():
        raise CounterplayError("a worker has another version of counterplay: install the same one everywhere")
    replays, originals, stamps, maps, errors = [], [], [], {}, []
    for stamp, file in files.items():
        name, content = file if isinstance(file, FileContent) else _content(file)
        try:
            if isinstance(content, InputError):
                raise content
            replays.append(parse_replay(name, content))
        except InputError as error:
            errors.append(InputError(*error.args))  # Without the traceback, which holds on to the bytes.
            continue
        original, maps[original.map] = cut(name, content)
        originals.append(original)
        stamps.append(stamp)
    found = [each._replace(stamp=s) for each, s in zip(candidates(replays, originals), stamps, strict=True)]
    errors += [InputError(f"{each.summary.file}: has no players") for each in found if not each.labelled.rows]
    return ReadBatch([each for each in found if each.labelled.rows], maps, errors)


def candidates(replays: Sequence[Replay], originals: Iterable[Original | Location | None]) -> list[Candidate]:
    return list(map(Candidate, map(summarised, replays), label_replays(replays), originals))


def _content(file: InputFile) -> FileContent:
    # A name from another code page is no valid text, and a table holds nothing else.
    name = str(file).encode(errors="replace").decode()
    try:
        return FileContent(name, file.read(FILE_LIMIT_BYTES))
    except InputError as error:
        return FileContent(name, error)
