import os
import random
import re
from pathlib import Path

import pytest

import counterplay as cp
from counterplay.broodwar import bundled
from counterplay.sources.game_files import read_catalog, with_rules
from counterplay.strategy.game.clock import Clock
from counterplay.strategy.rulebook import Rulebook

CATALOG = bundled.rulebook().catalog


@pytest.mark.parametrize(
    ("time", "frames"), [("3:30", 5000), ("5000f", 5000), (5000, 5000), ("210s", 5000), ("1:00:00", 85_714)]
)
def test_times(time, frames):
    assert CATALOG.clock.frames(time) == frames


def test_every_typed_second_reads_back_as_typed():
    times = [f"{minute}:{second:02}" for minute in range(40) for second in range(60)]
    for clock in CATALOG.clock, Clock(1000), Clock(1):
        assert [clock.text(clock.frames(time)) for time in times] == times


@pytest.mark.parametrize("time", ["5000", "3:75", "soon", "", -1, 3.5, True, "99999999999f"])
def test_what_is_no_time_is_quoted(time):
    with pytest.raises(cp.UsageError) as caught:
        CATALOG.clock.frames(time)
    assert repr(time) in str(caught.value)


@pytest.mark.parametrize(
    ("race", "name", "key"),
    [
        ("Z", "POOL", "spawning_pool"),
        ("Z", "Zerg_Spawning_Pool", "spawning_pool"),
        ("Z", "mutas", "mutalisk"),
        ("Z", "hatch#3", "hatchery#3"),
        ("Z", "Queen's Nest", "queens_nest"),
        ("Z", "expansion", "expansion#1"),
        ("T", "Terran_Siege_Tank_Tank_Mode", "siege_tank"),
        ("T", "rax#1", "barracks"),
        ("P", "dt", "dark_templar"),
        ("P", "ground weapons#2", "ground_weapons#2"),
    ],
)
def test_names(race, name, key):
    assert CATALOG.item(CATALOG.faction(race), name).key == key


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("mutalsk", "Did you mean 'mutalisk'"),
        ("gateway", "belongs to Protoss"),
        ("lair#4", "there are lair"),
        ("qqq", "Did you mean"),
    ],
)
def test_an_unknown_name_says_what_would_do(name, advice):
    with pytest.raises(cp.UsageError, match=advice):
        CATALOG.item(CATALOG.faction("Z"), name)


def test_prerequisites_add_up_and_reach_threats():
    zerg = CATALOG.faction("Z")
    lead = zerg.prerequisites.lead
    assert lead[zerg.row["spawning_pool"], zerg.row["mutalisk"]] == 1200 + 1500 + 1800
    assert lead[zerg.row["spire"], zerg.row["air"]] == 1800
    assert lead[zerg.row["air"], zerg.row["guardian"]] == 600


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ("a = { frame = 3 }", "unknown key 'frame'. Did you mean 'frames'"),
        ('a = { needs = ["b"] }', "'b' is not an item"),
        ('a = { frames = 1, needs = ["b"] }\nb = { needs = ["a"] }', "needs itself"),
        ('a = { frames = "long" }', "factions.f.buildings.a.frames must be a number, not 'long'"),
        ('a = { needs = "b" }\nb = {}', "a.needs must be a list"),
        ("a = { frames = -3 }", "must be a number of at least 0"),
        ('a = { counts_as = "b" }', "'b' is not an item of f"),
        ("a = {}\n[factions.f.threats]\nb = { first_of = [] }", "the first of nothing"),
        ("a = = 3", "line 3"),
    ],
)
def test_a_faulty_catalog_is_named(tmp_path, items, cause):
    (file := tmp_path / "game.toml").write_text(f"horizon = 50\n[factions.f.buildings]\n{items}")
    with pytest.raises(cp.InputError, match=f"game.toml: .*{cause}"):
        read_catalog(file)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('[Zerg]\nspier = "x"', "Did you mean 'spire'"),
        ('[ZvT]\nspire = "x"', "none for the rest"),
        ("[Zerg]\nspire = 3", "where a label"),
        ('[Zerg]\nspire = " "', "a label without a name"),
        ("", "has no rules"),
    ],
)
def test_faulty_rules_are_named(tmp_path, rules, cause):
    (file := tmp_path / "mine.toml").write_text(rules)
    with pytest.raises(cp.InputError, match=f"mine.toml: .*{cause}"):
        with_rules(bundled.rulebook(), [file])


def test_an_event_can_be_a_time_after_an_order(tmp_path):
    (file := tmp_path / "pace.toml").write_text('[Zerg]\nspire = "quick"\n"lair + 1:10" = "slow"')
    timelines = [cp.Timeline("Zerg", {"lair": 4000, "spire": spire}, end=9000) for spire in (5667, 5668)]
    assert [each["pace"] for each in with_rules(bundled.rulebook(), [file]).label(timelines)] == [
        "quick",
        "slow",
    ]


def test_the_bundled_catalog_passes_the_checks_of_a_users():
    assert read_catalog(bundled.FOLDER / "catalog.toml").data == bundled.rulebook().catalog.data


def test_mangled_catalogs_and_rules_are_refused_or_usable(tmp_path):
    rng, skirmish = random.Random(0), Path(__file__).parents[2] / "examples" / "skirmish"
    files = {
        tmp_path / name: re.findall(r'"[^"]*"|\w+|.|\n', (skirmish / name).read_text("utf-8"))
        for name in ("catalog.toml", "opening.toml")
    }
    odd = [
        '""',
        "0",
        "-1",
        "1e99",
        "nan",
        "99999999999",
        "[]",
        "{}",
        "[[]]",
        "true",
        "2020-01-01",
        '"a#9"',
        "never",
    ]
    catalog, rules = files
    usable = 0
    for _ in range(count := int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 400))):
        mangled = rng.choice([*files])
        for file, words in files.items():
            words = words.copy()
            if file == mangled:
                place = rng.choice([at for at, word in enumerate(words) if len(word) > 1])
                words[place] = rng.choice(rng.choice([odd, [word for word in words if len(word) > 1]]))
            file.write_text("".join(words), "utf-8")
        try:
            rulebook = with_rules(Rulebook(read_catalog(catalog), {}), [rules])
        except cp.InputError:
            continue
        for faction in rulebook.catalog.factions.values():
            rulebook.label([cp.Timeline(faction.name, dict.fromkeys(faction.row, 5))])
        usable += 1
    assert 0.05 * count < usable < 0.9 * count


def test_a_source_covers_a_sign_only_with_every_research_that_gives_it():
    zerg = CATALOG.faction("Zerg")
    researches = zerg.by_key["den_research"].members
    assert "den_research" in zerg.all_but(researches[:1])
    assert "den_research" not in zerg.all_but(researches)
