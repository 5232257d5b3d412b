"""Stamps: how an ingest knows a file that it has read before, without opening it."""

from hashlib import blake2b

from counterplay.files import InputFile, named
from counterplay.library.folder import Folder, Manifest


def stamp_of(file: InputFile) -> str:
    """It changes when the file's path, size or time does."""
    with named(file):
        status = file.path.stat()
    mark = ascii((str(file), status.st_size, status.st_mtime_ns))
    return blake2b(mark.encode(), digest_size=10).hexdigest()


def stamps_seen(folder: Folder, manifest: Manifest) -> set[str]:
    """Those of the files whose games are stored. A list that the manifest does not vouch for is ignored."""
    lists = (folder.derived("seen", name, part) or b"" for name, part in manifest.parts.items())
    return {stamp for each in lists for stamp in each.decode().split()}
