import sys

import pytest

from counterplay.cli.terminal import complain, show, table

HEADINGS = ["<>name", ">games", "plan", "?file"]
ROWS = [["여우\x1b", 12, "3 hatch spire", "final.rep"], ["[b]Owl", 3]]


def test_korean_letters_take_two_columns_and_names_stay_text(capsys):
    show(table(HEADINGS, ROWS))
    assert capsys.readouterr().out.splitlines() == [
        ">name   games  plan           file",
        "여우       12  3 hatch spire  final.rep",
        "[b]Owl      3",
    ]


def test_nothing_that_a_terminal_obeys_reaches_it(capsys):
    name = "a\x1b\x9b\r\u200e\u200f\u061c\u202e\u2067\u2028\u2029b"
    show(name, table([f"<{name}"], [[name]]))
    complain(name)
    assert capsys.readouterr() == ("ab\nab\nab\n", "counterplay: ab\n")


@pytest.mark.parametrize(("width", "files"), [(32, ["file", "final.rep"]), (28, [])])
def test_a_narrow_terminal_gets_whole_words(capsys, monkeypatch, width, files):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    show(table(HEADINGS, ROWS))
    out = capsys.readouterr().out
    words = [">name", "games", "plan", "여우", "12", "3", "hatch", "spire", "[b]Owl", "3", *files]
    assert sorted(out.split()) == sorted(words)
    assert max(map(len, out.splitlines())) <= width


def test_running_out_of_memory_is_said_in_one_line(command, monkeypatch):
    monkeypatch.setattr("counterplay.cli.players.Library", lambda _: bytes(1 << 60))
    done = command("players")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert "ran out of memory" in done.err
