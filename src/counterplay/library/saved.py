"""The small files in which a library keeps what its owner has said, beside the games."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar, Self

import msgspec

from counterplay.errors import InputError
from counterplay.files import named, write_atomically
from counterplay.library.folder import Folder
from counterplay.text import decoded

VERSION = 1


class Saved(msgspec.Struct):
    """One JSON file. Where there is none, each field has its default."""

    FILE: ClassVar[str]
    version: int = VERSION

    @classmethod
    def read(cls, library: Path) -> Self:
        file = library / cls.FILE
        with named(file), suppress(FileNotFoundError, NotADirectoryError):
            try:
                text = decoded(file.read_bytes(), file)
                if msgspec.json.decode(text, type=Saved).version > VERSION:  # Its other keys may be anything.
                    raise InputError("is from a later release: upgrade counterplay")
                return msgspec.json.decode(text, type=cls)
            except msgspec.DecodeError as error:
                raise InputError(f"is damaged ({error}): mend it, or delete it to start afresh") from error
        return cls()

    @classmethod
    @contextmanager
    def changing(cls, library: Path) -> Iterator[Self]:
        """What the block makes of it is saved. Programs take turns."""
        with Folder(library).locked():
            yield (changed := cls.read(library))
            write_atomically(library / cls.FILE, msgspec.json.format(msgspec.json.encode(changed)) + b"\n")
