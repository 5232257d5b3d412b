import pytest

from counterplay.library.names import Nicknames, handle, map_key, map_name

means = Nicknames().means


@pytest.mark.parametrize(
    "name",
    [
        "Badger",
        "BADGER",
        "Badger[xY]",
        "[xY]Badger",
        "X.Badger[xY]",
        "[xY]Team`Badger",
        "AbC)Badger(",
        "Ab.c)Badger",
        "ab)Z(Badger",
        "AbC)Badger(rS",
        "Badger]1st[",
        "<xY>Badger",
        "-=Badger=-",
        "Team_Badger",
        "XY-Badger",
        "XY Badger",
    ],
)
def test_a_bare_name_finds_it_under_any_tag(name):
    assert means("badger", name)
    assert means("badger", name, exact=True) is False


@pytest.mark.parametrize(
    ("typed", "other"),
    [
        *[("Badger", "Badger2"), ("Badger", "Honeybadger"), ("Team", "Team.Badger"), ("xY", "Badger[xY]")],
        *[
            ("Bot1_Zerg", "Bot2_Zerg"),
            ("Badger.xY", "Otter.xY"),
            ("xY", "Badger.xY"),
            ("[Otter]", "[Badger]"),
        ],
        *[("†", "‡"), ("Player 1", "Player 10")],
    ],
)
def test_other_people_stay_apart(typed, other):
    assert not means(typed, other)


def test_a_tagged_name_finds_its_other_tags():
    assert handle("[AB]Red_Fox") == handle("Cd.red-fox") == "red fox"
    assert means("Ab.Badger", "Cd)Badger(")


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("Fighting Spirit", ["| iCCup | Fighting Spirit 1.3", "투혼 1.4", "[xY] 투혼 1.3 (수동옵)"]),
        (
            "Lost Temple",
            ["The Lost Temple_Gamei", "Neo The Lost Temple", "WGTour (5) Lost Temple 2.1", "LostTemple(R)"],
        ),
        ("Rush Hour", ["Rush Hour Ⅲ", "PGT - Rush Hour 2.0 [05]"]),
        ("Outsider", ["Outsider SE 2.2", "| iCCup | Outsider 2.0 OBs", "Outsider 1.0"]),
        (
            "Green Hill",
            [
                "(4)Green Hill",
                "Neo Green Hill II 2.05a",
                "Green Hill v1.5",
                "Green Hill1.1",
                "ABC_Green Hill",
            ],
        ),
        ("Lunar Colony", ["Lunar Colony 1.0"]),
        ("Area 51", ["Area 51"]),
        ("(1.0)", ["(1.0)"]),
    ],
)
def test_versions_of_a_map_fold_into_one_name(name, titles):
    assert {map_name(title) for title in titles} == {name}


def test_spellings_of_a_map_share_a_key():
    assert map_key(map_name("GreenHill 1.0")) == map_key(map_name("GREEN HILL")) != map_key("Green Hills")
