"""An output never replaces an input, or a file of another kind."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

import counterplay
from counterplay import outputs
from counterplay.errors import InputError, UsageError
from counterplay.outputs import FileKind, check_output, csv_text, write_output

PACKAGE = Path(counterplay.__file__).parent
GAMES = FileKind.table("a table of games", ["date", "map", "player", "opening"])
SAMPLES = {
    outputs.PAGE: "<!doctype html>\n<title>A game · counterplay</title>".encode(),
    outputs.MODEL: (PACKAGE / "broodwar/data/model.safetensors").read_bytes(),
    outputs.DEFENDER: next(PACKAGE.rglob("ours-0.safetensors")).read_bytes(),
    outputs.CASE_BASE: b"CPCASES\0\1\0\0\0",
    outputs.EXPORTED_MODEL: b"/* What he will do.\n *\n * Written by `counterplay export` from a model.",
    outputs.SOCCER_HEADER: b"/* The predictor.\n *\n * Written by `counterplay soccer export`.",
    GAMES: b"\xef\xbb\xbfdate,map,player\r\n2024,Python,a\r\n",
}
OTHERS = [
    b"date,map,player,item,time\n",
    b"<!doctype html><title>My notes</title>",
    b"/* My bot */",
    b"PK\3\4\0\xff\r",
    b"\x1f\x8b damaged",
    gzip.compress(b"ULG5"),
]


@pytest.mark.parametrize("kind", SAMPLES, ids=lambda kind: kind.name)
def test_only_its_own_kind_or_an_empty_file_is_replaced(kind, tmp_path):
    file = tmp_path / "out"
    for content in *OTHERS, *(sample for other, sample in SAMPLES.items() if other != kind):
        file.write_bytes(content)
        with pytest.raises(UsageError, match="would be lost"):
            check_output(file, kind)
        with pytest.raises(UsageError, match="would be lost"):
            write_output(file, kind, "new")
        assert file.read_bytes() == content
    for content in b"", SAMPLES[kind]:
        file.write_bytes(content)
        check_output(file, kind, [tmp_path / "missing", None])
        write_output(file, kind, "new")
        assert file.read_bytes() == b"new"


@pytest.mark.parametrize("given", ["a.cases", "sub/../a.cases", "*.cases", "soft", "hard"])
def test_an_input_of_the_same_kind_is_found_by_any_name(given, tmp_path):
    file = tmp_path / "a.cases"
    file.write_bytes(SAMPLES[outputs.CASE_BASE])
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft").symlink_to(file)
    (tmp_path / "hard").hardlink_to(file)
    with pytest.raises(UsageError, match="one of the inputs"):
        check_output(file, outputs.CASE_BASE, [tmp_path / given])


def test_an_earlier_output_may_lie_in_an_input_folder_but_an_empty_part_stays(tmp_path):
    (tmp_path / "page").write_bytes(SAMPLES[outputs.PAGE])
    check_output(tmp_path / "page", outputs.PAGE, [tmp_path])
    (tmp_path / "lock").touch()
    with pytest.raises(UsageError, match="one of the inputs"):
        check_output(tmp_path / "lock", outputs.PAGE, [tmp_path])


def test_the_check_finds_what_cannot_be_written_and_leaves_nothing(tmp_path):
    check_output(tmp_path / "new/folder/page", outputs.PAGE)
    check_output(os.devnull, outputs.PAGE)
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    for path in tmp_path, tmp_path / "file/page", tmp_path / ("x" * 300):
        with pytest.raises(InputError, match="cannot be written"):
            check_output(path, outputs.PAGE)


def test_csv_holds_no_formula_escape_code_or_direction_mark():
    row = ["\x1b[2Ja", "\u200e=1+1", "b\u2028\u202ec\u061c", "가, 나", -1, None]
    assert csv_text([row]) == '[2Ja,\'=1+1,bc,"가, 나",-1,\n'


KILLED_WHILE_WRITING = """
import os, pathlib, sys
from counterplay import outputs

def write_half(draft, content):
    draft.write_text(content[: len(content) // 2].decode(), "utf-8")
    os._exit(9)

pathlib.Path.write_bytes = write_half
outputs.write_output(sys.argv[1], outputs.PAGE, "a newer page")
"""


def test_a_kill_halfway_through_an_output_leaves_the_old_one(tmp_path):
    (page := tmp_path / "review.html").write_bytes(SAMPLES[outputs.PAGE])
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, page]).returncode == 9
    assert page.read_bytes() == SAMPLES[outputs.PAGE]
    write_output(page, outputs.PAGE, "a newer page")
    assert page.read_text("utf-8") == "a newer page"
