"""What the playback adds to the library and the dossier: builds by supply, attacks and scouts."""

import pickle
import re
import shutil
from dataclasses import replace

import pytest
from library.made_up import HYDRA_BUST, RUSH, TWO_GATE, TWO_HATCH_MUTA, as_format_1, played, save

import counterplay as cp
from counterplay.broodwar import CLOCK
from counterplay.dossier.wording import headlines


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("played")
    early_gas = HYDRA_BUST.replace("2:50 extractor", "2:44 extractor, 3:10 evo")
    scripts = [("Fox", HYDRA_BUST)] * 3 + [("Fox", early_gas), ("Fox", TWO_HATCH_MUTA)]
    scripts += [("Stoat", RUSH, ("Heron", TWO_GATE))] * 2
    library = cp.Library(root / "library")
    library.ingest(save(root / "in", [played(day, *each) for day, each in enumerate(scripts)]))
    shutil.rmtree(root / "in")
    return library


def claims(name, library):
    return {topic: claim for topic, claim, _ in headlines(cp.scout(name, library).chapters[0])}


def near(time, seconds=15):
    return pytest.approx(CLOCK.frames(time), abs=CLOCK.frames(f"{seconds}s"))


@pytest.mark.parametrize(
    ("conditions", "games"),
    [
        ({"plan": "2 hatch muta"}, "4"),
        ({"plan": "Two-Hat Mutalisks"}, "4"),
        ({"strategy": "2hatch muta"}, "4"),
        ({"plan": "hydra"}, "3210"),
        ({"build": "12hatch"}, "43210"),
        ({"build": "pool"}, "65"),
        ({"words": "FFE"}, "43210"),
        ({"words": ["fox", "2", "hatch", "muta"]}, "4"),
        ({"words": ["stoat", "muta"]}, ""),
        ({"words": ["12 hatch", "3 hatch hydra"]}, "3210"),
    ],
)
def test_builds_and_plans_in_players_words(library, conditions, games):
    assert "".join(game.file[-5] for game in library.search(**conditions)) == games


def test_each_thing_is_shown_once(library, command):
    for call in ["search", "2 hatch muta"], ["scout", "fox"]:
        text = command(*call, "--library", library.path).out
        text = re.sub(r"By the model.*", "", text)  # A model may know only the coarser labels.
        assert ("12 hatch" in text, "2 hatch muta" in text) == (True, True)
        assert ("hatch first" in text, "2 hatch spire" in text) == (False, False)
    assert "Did you mean '2 hatch muta'" in command("search", "2 hatch mtua", "--library", library.path).err


def test_his_usual_build_leaves_out_what_he_did_once(library):
    usual = cp.scout("fox", library).chapters[0].usual_build
    assert (usual.build, usual.plan, usual.games) == ("12 hatch", "3 hatch hydra", 4)
    assert [f"{line.supply_text} {line.text}" for line in usual.lines[:5]] == [
        *(
            "9 Overlord",
            "12 Hatchery (2nd base)",
            "11 Spawning Pool",
            "13 Hatchery (3rd base)",
            "12 Extractor",
        )
    ]
    assert usual.lines[4].frame == near("2:50", seconds=2)
    assert "evolution_chamber" not in [line.item for line in usual.lines]


def test_when_he_scouts_and_attacks_and_with_what(library):
    his = cp.scout("fox", library).chapters[0].aggression
    owl = cp.scout("owl", library).chapters[0].aggression
    assert (owl.scouts, str(owl.scout.share), owl.scout.own.median) == (("probe",), "5 of 5", near("3:45"))
    assert (str(owl.attack.share), owl.attack.own, owl.strong) == ("0 of 5", None, None)
    assert (his.attack.own.median, his.attack.everybody.median) == (near("6:20", 30), near("2:30", 30))
    assert [(each.units, each.share.count) for each in his.armies] == [
        ({"hydralisk": 10}, 4),
        ({"mutalisk": 6}, 1),
    ]


def test_a_game_on_a_map_without_naturals_counts_for_his_attacks(shared, tmp_path):
    cp.Library(tmp_path).ingest(file := shared / "broodwar/replays/cc9f9211df4d.rep")
    player = next(each for each in cp.read_game(file).players if each.playback.natural is None)
    assert cp.scout(player.name, cp.Library(tmp_path)).chapters[0].aggression.attack.share.games == 1


def test_the_headline_threat_is_the_earliest_real_danger(library):
    assert claims("fox", library)["Threat"].startswith("Hydralisks ready at 4:4")
    assert claims("heron", library)["Threat"].startswith("3 Zealots at your base at 4:")


def test_headlines_own_up_to_few_games_to_ties_and_to_a_changed_habit(library):
    assert (claims("stoat", library)["Beware"], "Beware" in claims("fox", library)) == ("only 2 games", False)
    [tie] = cp.scout("fox", library, since="2024-01-04").chapters
    assert {each.claim for each in headlines(tie)} >= {"2 hatch muta or 3 hatch hydra"}
    [chapter] = cp.scout("fox", library).chapters
    plans = tuple(
        replace(plan, next_game=odds) for plan, odds in zip(chapter.plans, (0.17, 0.6), strict=True)
    )
    said = {topic: rest for topic, *rest in headlines(replace(chapter, plans=plans))}
    assert said["Then"] == ["2 hatch muta or 3 hatch hydra", "1 and 4 of 5 games; next game 60% and 17%"]


def test_games_that_cannot_be_played_back_keep_the_coarser_labels(library, tmp_path):
    as_format_1(old := shutil.copytree(library.path, tmp_path / "old"))
    [chapter] = cp.scout("fox", cp.Library(old)).chapters
    assert (chapter.labellings, chapter.usual_build, chapter.aggression) == (
        ("opening", "strategy"),
        None,
        None,
    )
    said = claims("fox", cp.Library(old))
    assert (said["Opens"], said["Then"], said["Threat"][:16]) == ("hatch first", "hydra", "Hydralisks ready")


def test_a_stored_timeline_knows_at_each_moment_what_its_file_does(library, monkeypatch):
    read = library.game("0003.rep").players[0].timeline
    with monkeypatch.context() as patch:
        patch.setattr(cp.Library, "game", None)  # A history alone needs no playback.
        history = library.history("fox")
        cp.Opponent("ZvP", history=history).forecast(0)
    stored = pickle.loads(pickle.dumps(history[3]))
    assert (stored, stored.starts.first) == (read, read.starts.first)
    for frame in range(1000, 9000, 999):
        assert stored.starts.known_at(frame) == read.starts.known_at(frame)
        assert stored.rival_starts.known_at(frame) == read.rival_starts.known_at(frame)
        assert cp.forecast(stored, frame).labels == cp.forecast(read, frame).labels
