import csv
import os
import random
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from library.made_up import BIO, DROP, LURKER, MUTA, QUIT, duel, save, start_of

import counterplay as cp
from counterplay.broodwar.game import interpret
from counterplay.broodwar.replay.reader import parse_replay
from counterplay.broodwar.replay.writer import Seat, build, order, replay_bytes

HOSTILE = "=1+1','\x9b[b]<i>%"
BUSY = [(7950, order("Terran", "scv"))]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("search")
    replays = {
        "a.rep": duel(0, "[AB]Badger", map_name="\x04Python \x051.3", terran_adds=[(8500, QUIT)]),
        "b.rep": duel(
            40,
            "Cd.badger",
            "Heron",
            LURKER,
            map_name="| iCCup | Python 1.1",
            zerg_adds=[(8500, QUIT)],
            terran_adds=BUSY,
        ),
        "c.rep": duel(366, "Otter", map_name="Green Hill 2.0"),
        "d.rep": duel(400, HOSTILE, "여우", frames=2000, map_name="@SUM(A1)"),
    }
    library = cp.Library(root / "library")
    library.ingest(save(root / "in", replays))
    return library


@pytest.mark.parametrize(
    ("conditions", "games"),
    [
        ({}, "dcba"),
        ({"limit": 2}, "dc"),
        ({"player": "BADGER"}, "ba"),
        ({"player": "[AB]Badger", "exact": True}, "a"),
        ({"player": ["badger", "otter"]}, "cba"),
        ({"player": HOSTILE}, "d"),
        ({"player": "owl", "against": "badger"}, "a"),
        ({"player": "owl", "matchup": "tvz"}, "ca"),
        ({"player": "owl", "matchup": "ZvT"}, ""),
        ({"matchup": "Z"}, "dcba"),
        ({"map": "python 9.9"}, "ba"),
        ({"map": "hill"}, "c"),
        ({"since": "2024-02", "until": "2024"}, "b"),
        ({"until": "2024-02-10"}, "ba"),
        ({"until": start_of(40)}, "a"),
        ({"since": date(2025, 1, 1)}, "dc"),
        ({"era": "classic"}, ""),
        ({"opening": "6 to 8 Pool"}, "b"),
        ({"strategy": "2 hatch spire"}, "ca"),
        ({"player": "owl", "strategy": "2 hatch spire"}, ""),
        ({"strategy": "two-hat Spires"}, "ca"),
        ({"strategy": "spire"}, "ca"),
        ({"words": ["badger", "2hatch spire"]}, "a"),
        ({"words": ["hatch", "first", "otter"]}, "c"),
        ({"words": ["hatch first", "2 hatch spire"]}, "ca"),
        ({"item": "lair before 3:00"}, "ca"),
        ({"item": "Lair>3:00"}, "b"),
        ({"item": "lair before 2:55"}, ""),
        ({"item": ["lair by 2:55", "muta"]}, "ca"),
        ({"item": "2nd base before 2:00"}, "ca"),
        ({"item": "hatch"}, "ca"),
        ({"item": "no pool before 1:30"}, "ca"),
    ],
)
def test_conditions(library, conditions, games):
    assert "".join(game.file[-5] for game in library.search(**conditions)) == games


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--player", "Badgre", "no player is called 'Badgre'. Did you mean 'Cd.badger' or '[AB]Badger'"),
        ("--player", "' OR 1=1 --", "no player is called"),
        ("--player", "%", "no player is called"),
        ("--map", "Pyhton", "Did you mean 'Python'?"),
        ("--opening", "12 pol", "Did you mean '12 pool'"),
        ("--item", "liar before 3:00", "Did you mean 'lair'"),
        ("--item", "lair before 180", "has no unit"),
        ("--since", "01/02/2024", "write it like 2024, 2024-03 or 2024-03-17"),
        ("--until", "2024-02-30", "is not a date"),
        ("--matchup", "ZvX", "is not a matchup"),
    ],
)
def test_a_wrong_call_says_what_would_do(library, command, option, value, message):
    done = command("search", "--library", library.path, option, value)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_a_misspelt_condition_is_not_ignored(library):
    with pytest.raises(cp.UsageError, match="Did you mean 'player'"):
        library.search(players="Owl")


def test_json(library, command):
    done = command("search", "--library", library.path, "--json")
    assert done.out.isascii()
    assert [player["name"] for player in done.records[0]["players"]] == [HOSTILE, "여우"]
    assert done.records == [game.to_dict() for game in library.search()]
    game = done.records[-1]
    assert game.pop("file").endswith("a.rep")
    assert game.pop("players")[0] == {
        "name": "[AB]Badger",
        "race": "Zerg",
        "matchup": "ZvT",
        "build": library.game("a.rep").players[0].labels.get("build"),
        "plan": library.game("a.rep").players[0].labels.get("plan"),
        "opening": "hatch first",
        "strategy": "2 hatch spire",
        "won": True,
    }
    assert game == {
        "id": library.search()[-1].id,
        "date": "2024-01-01T12:00:00+00:00",
        "era": "remastered",
        "map": "Python",
        "map_title": "Python 1.3",
        "frames": 9000,
        "winner": "[AB]Badger",
    }


@pytest.mark.parametrize("name", ["search", "players"])
def test_names_stay_text(library, command, tmp_path, name):
    assert HOSTILE.replace("\x9b", "") in command(name, "--library", library.path).out
    command(name, "--library", library.path, "--csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {"'" + HOSTILE.replace("\x9b", ""), "여우"} < {row["name"] for row in rows}
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@"))]


@pytest.mark.parametrize("call", [["search", "--csv"], ["players", "--csv"], ["scout", "owl", "--html"]])
def test_an_output_replaces_only_its_own_kind(library, command, tmp_path, call):
    for precious in Path(library.search()[0].file), *(f for f in library.path.rglob("*") if f.is_file()):
        before = precious.read_bytes()
        done = command(*call, precious, "--library", library.path)
        assert (done.status, "would be lost" in done.err, precious.read_bytes()) == (2, True, before)
    assert [command(*call, tmp_path / "out", "--library", library.path).status for _ in range(2)] == [0, 0]


def test_the_table_says_what_it_leaves_out(library, command):
    assert (
        "4 games, of which these are the newest 1"
        in command("search", "--library", library.path, "--limit", 1).out
    )
    assert "There are more players" in command("players", "--library", library.path, "--limit", 1).out


def test_players(library, command):
    assert command("players", "--library", library.path, "--json").records[0] == {
        "name": "Cd.badger",
        "names": ["Cd.badger", "[AB]Badger"],
        "games": 2,
        "races": {"Zerg": 2},
        "won": 1,
        "lost": 1,
        "first": "2024-01-01",
        "last": "2024-02-10",
    }
    assert [each.name for each in library.players(matchup="TvZ", map="Python")] == ["Heron", "Owl"]


@pytest.mark.parametrize(
    ("game", "winner"),
    [
        ({}, None),
        ({"zerg_adds": [(8000, QUIT)], "terran_adds": BUSY}, "Owl"),
        ({"zerg_adds": [(8000, QUIT)], "terran_adds": [(7900, QUIT)]}, "Fox"),
        ({"zerg_adds": [(8000, QUIT)], "terran_adds": [(8000, QUIT)]}, None),
        ({"zerg_adds": [(8000, DROP)]}, None),
        ({"zerg_adds": [(500, QUIT)], "frames": 600}, None),
        ({"zerg_adds": [(11_000, order("Zerg", "drone")), (11_900, QUIT)], "frames": 12_000}, None),
    ],
    ids=["saver left", "quit", "both quit", "at once", "dropped", "restart", "the stayer was wiped out"],
)
def test_a_winner_only_where_the_replay_shows_one(tmp_path, game, winner):
    library = cp.Library(tmp_path / "library")
    library.ingest(save(tmp_path / "in", [duel(0, **game)]))
    assert library.search()[0].winner == winner


def test_an_observer_who_leaves_decides_nothing(tmp_path):
    seats = [Seat("Fox", "Zerg", build(0, "Zerg", MUTA)), Seat("Owl", "Terran", build(1, "Terran", BIO))]
    library = cp.Library(tmp_path / "library")
    library.ingest(save(tmp_path / "in", [replay_bytes([*seats, Seat("Eye", "Zerg", [(8000, QUIT)])], 9000)]))
    [game] = library.search()
    assert (game.winner, len(game.players)) == (None, 2)


@pytest.mark.parametrize(("leavers", "won"), [([0, 1], ["2", "3"]), ([0], []), ([0, 1, 2], ["2", "3"])])
def test_a_team_wins_when_all_of_the_other_have_quit(leavers, won):
    quits = [[(8000 + seat, QUIT)] * (seat in leavers) for seat in range(4)]
    seats = [Seat(str(seat), "Zerg", build(seat, "Zerg", MUTA) + quits[seat]) for seat in range(4)]
    replay = parse_replay("2v2", replay_bytes(seats, 9000, game_type=15))
    slots = tuple(replace(slot, team=slot.number // 2) for slot in replay.header.slots)
    game = interpret(replace(replay, header=replace(replay.header, slots=slots)))
    assert [player.name for player in game.winners] == won


def test_fuzzed_conditions(library):
    words = [
        "lair",
        "no",
        "before",
        "after",
        "<",
        "3:00",
        "9" * 30,
        "#",
        "2024",
        "-",
        "13",
        "'",
        '"',
        "\0",
        "\udc80",
    ]
    words += [" ", " ", "[", ")", "(", ".", "Python", "Z", "v", "٣", "\n", "9999", "0000", "hatch"]
    rng = random.Random(0)
    with library.index() as index:
        for _ in range(int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 300))):
            key = rng.choices(["player", "words", "map", "until", "plan", "item"], [1, 1, 1, 20, 4, 40])[0]
            try:
                where = index.where({key: "".join(rng.choices(words, k=rng.randrange(6)))})
            except cp.UsageError:
                continue
            assert 0 <= index.games(where, 0)[1] <= 4


def test_the_members_of_a_clan_that_brackets_them_stay_apart(tmp_path):
    names = ["Pack[Otter]", "Pack[Heron]", "Pack[Stoat]", "[xY]Otter", "Badger[North]", "Badger[South]"]
    games = [duel(day, name) for day, name in enumerate(names)]
    games += [duel(9, "Crew[Finch]", "Crew[Raven]"), duel(10, "Lynx[Alpha]"), duel(11, "Lynx[Bravo]")]
    games += [duel(12, "Lynx[Delta]", "Hare[Delta]")]
    library = cp.Library(tmp_path / "library")
    library.ingest(save(tmp_path / "in", games))
    people = {frozenset(each.names) for each in library.players() if len(each.names) > 1}
    assert people == {
        frozenset({"Pack[Otter]", "[xY]Otter"}),
        frozenset({"Badger[North]", "Badger[South]"}),
        frozenset({"Lynx[Alpha]", "Lynx[Bravo]", "Lynx[Delta]"}),
    }
    for typed, count in ("pack[otter]", 2), ("otter", 2), ("heron", 1), ("Crew[Raven]", 1), ("badger", 2):
        assert len(library.search(player=typed)) == count
    with pytest.raises(cp.UsageError, match=r"Did you mean 'Pack\["):
        library.search(player="pack")
