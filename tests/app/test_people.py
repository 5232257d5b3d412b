"""Whose games they are, what follows from that, and saved aliases."""

import pytest
from library.made_up import QUIT, duel, save

import counterplay as cp
from counterplay.companion import owner
from counterplay.library.roster import Roster


def library_of(folder, pairs, under="in"):
    library = cp.Library(folder / "library")
    first = len(library.search()) if library.path.exists() else 0
    library.ingest(save(folder / under, [duel(day, *pair) for day, pair in enumerate(pairs, first)]))
    return library


def guess(library):
    with library.index() as index:
        return set(owner.guess_names(index))


@pytest.mark.parametrize(
    ("pairs", "his"),
    [
        ([("Fox", "Ant"), ("Bee", "[X]Fox"), ("Fox", "Cat")], {"Fox", "[X]Fox"}),
        ([("Fox", n) for n in "ABCD"] + [("Smurf", n) for n in "EFG"], {"Fox", "Smurf"}),
        ([("Fox", "Friend")] * 5 + [("Fox", "Ant"), ("Friend", "Bee"), ("Fox", "Cat")], {"Fox"}),
        ([("Fox", "Owl")] * 3, set()),
        ([("Fox", "Owl")], set()),
        ([("Star", "A"), ("Star", "B"), ("Star", "C"), *zip("DEFGH", "IJKLM", strict=True)], set()),
    ],
    ids=["clan tag", "second account", "a friend", "always the same two", "one game", "a collection"],
)
def test_his_names_are_guessed(tmp_path, pairs, his):
    assert guess(library_of(tmp_path, pairs)) == his


def test_downloads_do_not_count_beside_what_the_game_saved(tmp_path):
    library_of(tmp_path, [("Star", name) for name in "ABCDEFGH"], "Downloads")
    assert guess(library_of(tmp_path, [("Fox", "Ant"), ("Fox", "Bee")], "AutoSave/20240101")) == {"Fox"}


def test_a_guess_never_overrules_him(tmp_path):
    library = library_of(tmp_path, [("Fox", "Ant"), ("Fox", "Bee")])
    owner.keep_guess(library)
    assert Roster.read(library.path).me == ["Fox"]
    owner.confirm_names(library, ["ant"])
    owner.keep_guess(library)
    assert Roster.read(library.path).me == ["Ant"]


@pytest.mark.parametrize(
    ("folder", "his_last_click", "won"),
    [("Downloads", 8995, None), ("Downloads", 8900, False), ("AutoSave/20240101", 8995, False)],
    ids=["his opponent may have saved it", "he was in the menu", "the game saved it here"],
)
def test_a_replay_is_his_loss_only_if_he_seems_to_have_saved_it(tmp_path, folder, his_last_click, won):
    library, click = cp.Library(tmp_path / "library"), b"\x1f\x07\x00"
    replay = duel(0, "Fox", "Owl", zerg_adds=[(his_last_click, click)], terran_adds=[(8950, click)])
    library.ingest(save(tmp_path / folder, [replay]))
    owner.confirm_names(library, ["Fox"])
    [game] = library.search()
    assert game.players[0].won is won
    assert game.winner == library.game(game.id).winner == (None if won is None else "Owl")


def test_his_own_losses_are_known_once_he_is(tmp_path, command):
    busy = [(8900, b"\x1f\x07\x00")]
    replays = [
        duel(0, "Fox", "Beaten", zerg_adds=busy, terran_adds=[(8990, QUIT)]),
        duel(1, "Fox", "Victor", zerg_adds=busy, terran_adds=[(8995, busy[0][1])]),
        duel(2, "Fox", "WipedOut", zerg_adds=busy),
        duel(3, "Fox", "Restart", frames=1000),
        duel(4, "Others", "Game", zerg_adds=busy, terran_adds=busy),
    ]
    library = cp.Library(tmp_path / "library")
    library.ingest(save(tmp_path / "in", replays))
    assert [each.winner for each in library.search()] == [None, None, None, None, "Fox"]

    owner.confirm_names(library, ["Fox"])
    games = library.search()
    assert [each.winner for each in games] == [None, None, None, "Victor", "Fox"]
    assert [library.game(each.id).winner for each in games] == [each.winner for each in games]
    [fox] = command("players", "Fox", "--library", library.path, "--json").records
    assert (fox["won"], fox["lost"]) == (1, 1)
    with library.index() as index:
        record = owner.record(index, ["Fox"])
    assert record.total == record.matchups["ZvT"] == owner.WinLoss(games=4, won=1, lost=1)
    assert record.builds["TvZ", "1 rax FE"] == owner.WinLoss(games=3, won=1, lost=1)


def test_the_commands_follow_saved_aliases(tmp_path, start, command):
    library = library_of(tmp_path, [("Fox", "Ant"), ("IlIlIl", "Bee"), ("[X]IlIlIl", "Cat"), ("Owl", "Cat")])
    app = start(library.path)

    def found(*arguments):
        return command(*arguments, "--library", library.path, "--json").records

    assert "Saved aliases" in app.post("aliases", name=["fox", "IlIlIl"]).text
    assert len(found("search", "--player=Fox")) == len(found("search", "--against=ililil")) == 3
    assert len(found("search", "--player=Fox", "--exact")) == 1
    assert [each["games"] for each in found("players", "--matchup=Z")] == [3, 1]
    assert found("scout", "Fox")[0]["names"].keys() == {"Fox", "IlIlIl", "[X]IlIlIl"}
    app.post("aliases", remove="IlIlIl")
    assert len(found("search", "--player=Fox")) == 1


def test_an_alias_of_an_alias_is_the_same_player():
    roster = Roster()
    for names in ["A", "B"], ["C", "D"], ["b", "C"]:
        roster.join(names)
    assert [{name.upper() for name in names} for names in roster.players] == [set("ABCD")]


@pytest.mark.parametrize(
    ("content", "cause"), [("{", "is damaged"), ('{"version": 2, "me": {}}', "later release")]
)
def test_a_roster_that_cannot_be_read_is_named_and_kept(tmp_path, command, content, cause):
    library = library_of(tmp_path, [("Fox", "Ant"), ("Fox", "Bee")])
    (library.path / "people.json").write_text(content)
    done = command("search", "--library", library.path)
    assert done.status == 1 and "people.json" in done.err and cause in done.err
    with pytest.raises(cp.InputError):
        owner.confirm_names(library, ["Fox"])
    assert (library.path / "people.json").read_text() == content


def test_files_of_version_1_are_read(tmp_path):
    (tmp_path / "people.json").write_text(
        '{"version": 1, "me": ["Fox"], "is_confirmed": true, "aliases": [["A", "B"]]}'
    )
    assert Roster.read(tmp_path) == Roster(1, ["Fox"], True, [["A", "B"]])
