"""Against an independent parser's reading of real replays, and against the 2009 data set."""

import csv
import gzip
import json
import re

import pytest

import counterplay as cp
from counterplay.broodwar import bundled
from counterplay.broodwar.build_order import purchases
from counterplay.broodwar.replay.commands import Kind
from counterplay.papers import vectors2009
from counterplay.papers.arff_format import parse_arff

NAMED = {kind: kind.name.lower() for kind in Kind if kind not in (Kind.LEAVE, Kind.ARCHON, Kind.DARK_ARCHON)}


@pytest.fixture(scope="module")
def readings(shared):
    with gzip.open(shared / "broodwar" / "expected.jsonl.gz") as lines:
        expected = [json.loads(line) for line in lines]
    return [
        (cp.read_game(shared / "broodwar" / each["file"]), each) for each in expected if "error" not in each
    ]


def test_length_players_and_production_equal_screps(readings):
    names = {}
    assert len(readings) > 500
    for game, expected in readings:
        header, orders = game.replay.header, game.replay.orders
        assert header.frames == expected["frames"]
        slots = sorted(header.slots, key=lambda slot: slot.number)
        for slot, theirs in zip(
            slots, sorted(expected["players"], key=lambda each: each["slot"]), strict=True
        ):
            assert (slot.number, slot.id, slot.race) == (theirs["slot"], theirs["id"], theirs["race"])
            assert slot.name == theirs["name"] or "\ufffd" in theirs["name"]
            own = orders[(orders["player"] == slot.id) & (orders["frame"] <= 14_400)].tolist()
            ours = [
                (frame, NAMED[kind], made, x, y) for frame, _, kind, made, x, y, _ in own if kind in NAMED
            ]
            production = [each for each in theirs["production"] if each[1] in NAMED.values()]
            assert [each[:2] for each in ours] == [tuple(each[:2]) for each in production]
            # One id always has one name, so the ids are the same as well.
            for (_, kind, made, _, _), (*_, name) in zip(ours, production, strict=True):
                assert names.setdefault((kind, made), name) == name


def test_the_catalog_gives_each_id_the_item_that_screp_names(readings):
    checked = 0
    for game, expected in readings:
        for theirs in expected["players"]:
            for purchase in purchases(game.replay.orders, theirs["id"]):
                names = [
                    name
                    for frame, _, *rest in theirs["production"]
                    if frame == purchase.frame
                    for name in rest
                ]
                found = [purchase.product.faction.find(name.partition(" (")[0]) for name in names if name]
                if found and purchase.kind in NAMED:
                    assert purchase.product.copies[0].type in [item and item.type for item in found], names
                    checked += 1
    assert checked > 20_000


def test_all_labels_of_the_2009_data_set(shared):
    count = 0
    for file in (shared / "broodwar" / "weber").glob("*.arff"):
        labels = [each["weber2009"] for each in bundled.rulebook().label(cp.read_games(file).timelines)]
        assert labels == list(parse_arff(file.name, file.read_bytes()).labels)
        count += len(labels)
    assert count == 8806


def test_feature_vectors_are_like_the_published_rows_of_the_same_games(shared):
    folder = shared / "broodwar"
    tables = {file.name: parse_arff(file.name, file.read_bytes()) for file in folder.glob("weber/*.arff")}
    cells, labels = [], []
    for match in csv.DictReader((folder / "weber" / "matching-replays.csv").read_text().splitlines()):
        game = cp.read_game(folder / "replays" / f"{match['sha256'][:12]}.rep")
        name = next(each.name for each in game.players if each.slot.id == int(match["player_id"]))
        vector = next(each for each in vectors2009.vectors(game) if each.player == name)
        table = tables[match["arff"]]
        row = table.values[int(match["data_row_0based"])]
        cells += [
            vector.frames.get(column, -1) == frame for column, frame in zip(table.names, row, strict=True)
        ]
        labels.append(vector.label == match["label"])
    assert sum(cells) / len(cells) > 0.98
    assert sum(labels) / len(labels) > 0.98


@pytest.mark.parametrize(
    ("in_file_name", "label", "files", "at_least"),
    [
        (r"bo_(?:z_)?(\d+)_?(pool|hatch)(?!_hydra)", r"\1 \2", 14, 13),
        (r"bo_(\d)hatch_hydra", r"\1 hatch hydra", 7, 6),
        (r"bo_goliath", "goliath", 12, 12),
        (r"bo_\d(?:star)?port_wraith", "2 port wraith", 5, 5),
        (r"rush_(cannon|bunker)", r"\1 rush", 3, 3),
    ],
)
def test_builds_get_the_names_that_their_files_have(shared, in_file_name, label, files, at_least):
    agree = []
    for row in csv.DictReader((shared / "broodwar" / "manifest.csv").read_text("utf-8").splitlines()):
        if row["is_1v1"] == "1" and (match := re.search(in_file_name, row["path_in_repo"])):
            players = cp.read_game(shared / "broodwar" / row["file"]).players
            agree.append(any(match.expand(label) in (each.build, each.plan) for each in players))
    assert len(agree) == files
    assert sum(agree) >= at_least
