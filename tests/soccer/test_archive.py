"""Finding one team through a folder of logs."""

import gzip
import weakref
import zipfile

import pytest
from soccer.support import DATA, ended, written

from counterplay.errors import UsageError
from counterplay.soccer.archive import find_logs, read_matches, team_matches


def log_of(left, right):
    return ended("v6.rcg.gz").replace(b"HELIOS_base HELIOS_base_B", f"{left} {right}".encode())


def sides_of(folder, names, *pairings):
    for number, pairing in enumerate(pairings):
        written(folder, log_of(*pairing), f"{number}.rcg")
    found = team_matches(find_logs([folder]), names, lambda error: None)
    return [(match.team(side), side) for match, side in found]


@pytest.mark.parametrize(
    "renamed", ["CYRUS", "Cyrus2024b", "cyrus_v1.2", "Cyrus-2", "Cyrus24_r2", "Cyrus_final"]
)
def test_a_team_that_changes_sides_and_version_is_one_team(tmp_path, renamed):
    assert sides_of(tmp_path, ["Cyrus"], ("Cyrus", "A"), ("B", renamed)) == [("Cyrus", "l"), (renamed, "r")]


@pytest.mark.parametrize(
    ("name", "other"), [("HELIOS", "HELIOS_base"), ("Team1", "Team2"), ("Oxsy", "Foxsy")]
)
def test_a_similar_name_is_another_team(tmp_path, name, other):
    assert sides_of(tmp_path, [name], (name, "A"), ("B", other)) == [(name, "l")]


def test_two_names_that_have_played_each_other_are_two_teams(tmp_path):
    assert sides_of(tmp_path, ["Us_1"], ("Us_2", "A"), ("Us_2", "Us_1")) == [("Us_1", "r")]


def test_any_other_name_can_be_given(tmp_path):
    assert sides_of(tmp_path, ["Old", "New"], ("Old", "A"), ("B", "New")) == [("Old", "l"), ("New", "r")]


def test_an_unknown_team_gets_the_names_that_are_there(tmp_path):
    with pytest.raises(UsageError, match=r"They have 'Alpha', 'Beta', 'Gamma'. Did you mean 'Gamma'"):
        sides_of(tmp_path, ["Gama"], ("Alpha", "Beta"), ("Gamma", "Alpha"))


def test_each_bad_log_is_named_and_the_rest_go_through(tmp_path):
    whole = log_of("Us", "A")
    lines = whole.splitlines(keepends=True)
    bad = {
        "copy.rcg.gz": (gzip.compress(whole), "is the same match as"),
        "empty.rcg": (b"", "is empty"),
        "half.rcg.gz": (gzip.compress(whole)[:-2_000], "is cut off at cycle"),
        "lines.rcg": (b"".join(lines[:-9]), "is cut off at cycle"),
        "old.rcg.gz": ((DATA / "v2.rcg.gz").read_bytes(), "other teams, HELIOS_base and HELIOS_base_B"),
        "torn.rcg": (whole[:-5_000], "is cut off at cycle"),
        "words.rcg": (b"notes on the match", "is not a game log"),
    }
    for name, (content, _) in bad.items():
        written(tmp_path, content, name)
    written(tmp_path, whole, "a.rcg")
    with zipfile.ZipFile(tmp_path / "round2.zip", "w") as archive:
        archive.writestr("b.rcg", log_of("B", "Us"))
    errors = []
    assert [side for _, side in team_matches(find_logs([tmp_path]), ["us"], errors.append)] == ["l", "r"]
    for error, (name, (_, cause)) in zip(sorted(map(str, errors)), bad.items(), strict=True):
        assert error.startswith(f"{tmp_path / name}: ")
        assert cause in error


def test_a_match_is_let_go_before_the_next_is_read(tmp_path):
    for name, content in (("1.rcg", log_of("Us", "A")), ("2.rcg", b"")):
        written(tmp_path, content, name)
    for read in (read_matches, lambda logs, on_error: team_matches(logs, ["Us"], on_error)):
        alive = []
        matches = read(find_logs([tmp_path]), lambda error, alive=alive: alive.append(alive[0]()))
        first = next(matches)
        alive.append(weakref.ref(first if read is read_matches else first[0]))
        del first
        assert not list(matches)
        assert alive[1] is None
