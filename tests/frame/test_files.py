import os
import random
import struct
import tracemalloc
import zipfile

import pytest

from counterplay.errors import CounterplayError, InputError, needs_extra
from counterplay.files import InputFile, find_files, write_atomically

METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA


def zipped(path, content, method):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("game.rep", content)
    return bytearray(path.read_bytes())


def test_wildcards_and_home_work_without_a_shell(tmp_path, monkeypatch):
    for name in "[ab] one.rep", "[ab] two.rep", "a one.rep":
        (tmp_path / name).touch()
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))

    def names(pattern):
        return [file.path.name for file in find_files([pattern], [".rep"])]

    assert names(tmp_path / "[ab]*.rep") == ["[ab] one.rep", "[ab] two.rep"]
    assert names("~/a one.rep") == ["a one.rep"]
    assert names(tmp_path / "none*.rep") == ["none*.rep"]  # Reading it says that it is missing.


def test_a_folder_that_cannot_be_listed_is_reported(tmp_path, monkeypatch):
    (tmp_path / "closed").mkdir()
    (tmp_path / "game.rep").touch()

    def scandir(path, real=os.scandir):
        if str(path).endswith("closed"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    errors = []
    assert list(find_files([tmp_path], [".rep"], errors.append)) == [InputFile(tmp_path / "game.rep")]
    assert list(map(str, errors)) == [f"{tmp_path / 'closed'}: permission denied"]


@pytest.mark.parametrize("method", METHODS)
def test_a_damaged_zip_gives_the_member_or_an_input_error(tmp_path, method):
    rng, content = random.Random(0), bytes(range(256)) * 4
    whole, read = zipped(tmp_path / "whole.zip", content, method), 0
    for number in range(int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 600)) // len(METHODS)):
        data, path = whole.copy(), tmp_path / f"{number}.zip"
        data[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(data)
        try:
            assert [file.read(1 << 20) for file in find_files([path], [".rep"])] == [content]
            read += 1
        except InputError:
            pass
        path.unlink()
    assert read


def test_a_member_that_understates_its_size_does_not_fill_the_memory(tmp_path):
    data = zipped(tmp_path / "bomb.zip", bytes(140 << 20), zipfile.ZIP_BZIP2)
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 1000)
    (tmp_path / "bomb.zip").write_bytes(data)
    tracemalloc.start()
    with pytest.raises(InputError, match="cannot be taken out of the zip"):
        InputFile(tmp_path / "bomb.zip", "game.rep").read(1 << 20)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 140 << 20


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, "name from another code page: \udcb0")
        assert reader.read() == b"name from another code page: ?"


def test_a_folder_is_refused_before_the_work_is_done(tmp_path):
    with pytest.raises(InputError, match="it is a folder"):
        write_atomically(tmp_path, "")


def test_a_missing_extra_says_what_to_install_and_is_still_an_import_error():
    with pytest.raises(ImportError, match=r'pip install "\.\[train\]"') as caught, needs_extra("train"):
        import not_installed  # noqa: F401
    assert isinstance(caught.value, CounterplayError)
