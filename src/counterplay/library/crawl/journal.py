"""What a crawl has done, kept in its folder, so that the next run goes on from there."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from counterplay.errors import InputError
from counterplay.files import named, write_atomically

FORMAT_VERSION = 1
NAME = ".counterplay-crawl.json"


@dataclass
class Journal:
    saved: dict[str, str] = field(default_factory=dict)
    """The name of the file that each address gave."""
    start: str = ""
    depth: int = 0
    """The round that is under way: where it began, and how deep it goes."""
    waiting: dict[str, int] = field(default_factory=dict)
    """Its addresses that are still to be fetched, each with its number of links from the start."""
    done: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "Journal":
        with named(folder / NAME):
            if not (folder / NAME).exists():
                return cls()
            try:
                stored = dict(json.loads((folder / NAME).read_bytes()))
                if (version := stored.pop("version")) > FORMAT_VERSION:
                    raise InputError(
                        f"is of format {version}, and this counterplay reads up to format {FORMAT_VERSION}: "
                        "upgrade counterplay"
                    )
                return msgspec.convert(stored, cls)
            except (ValueError, TypeError, KeyError, msgspec.ValidationError) as error:
                raise InputError("is damaged: delete it, and the crawl starts again") from error

    def write(self, folder: Path) -> None:
        write_atomically(folder / NAME, json.dumps({"version": FORMAT_VERSION, **vars(self)}))
