import io
from dataclasses import replace
from datetime import timedelta

import pyarrow
import pyarrow.csv
import pyarrow.parquet
import pytest
from sources.support_skirmish import FOLDER, log

import counterplay as cp
from counterplay.sources import games_in_batches, spool, tables
from counterplay.strategy.game.catalog import Faction

HEADER = "game,player,faction,item,time"


@pytest.fixture
def read(tmp_path):
    def read(content, name="log.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cp.read_games(tmp_path / name, **options)

    return read


def essence(games):
    timelines = [replace(each, file="", player=each.player.casefold()) for each in games.timelines]
    return games.rulebook.catalog.data, games.rulebook.labellings, timelines


def test_a_log_describes_its_own_game(read):
    games = read(
        f"{HEADER}_s,end,label\n"
        "1,ann,Elves,Town Hall,10.2,300,greedy\n1,ann,Elves,town hall,95,300,\n"
        "1,bo,Orcs,Pit,30,,\n1,bo,Orcs,,,290,rush\n"
    )
    ann, bo = games.timelines
    assert (ann.first, ann.opponent, ann.end) == ({"town_hall": 11, "town_hall#2": 95}, "Orcs", 300)
    assert (bo.first, bo.end, bo.labels) == ({"pit": 30}, 290, {"strategy": "rush"})
    assert games.rulebook.labellings == {"strategy": {"Elves": ["greedy"], "Orcs": ["rush"]}}


def test_each_side_of_a_duel_knows_the_others_orders(read):
    games = read(f"{HEADER}_s\n1,a,f,x,4\n2,a,f,x,5\n1,b,f,y,6").timelines
    assert [(each.first, each.rival) for each in games] == [
        ({"x": 4}, {"y": 6}),
        ({"x": 5}, None),
        ({"y": 6}, {"x": 4}),
    ]


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


def titled(text):
    return "Skirmish, season 3\n\n" + text.replace("\n1-3,", "\n,,,,,,\n\n1-3,")


def shouting(text):
    header, *rows = text.splitlines()
    return "\n".join([header.upper(), *(row.upper() if row.startswith("1-7,") else row for row in rows)])


@pytest.mark.parametrize(
    "saved",
    [
        semicolons,
        titled,
        shouting,
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").replace(",", ", "),
        lambda text: text.replace("time_seconds", "Time (s)").replace("\n", ",,\n"),
        lambda text: ("sep=;\r\n" + semicolons(titled(text))).encode("utf-8-sig"),
    ],
)
def test_a_log_as_a_spreadsheet_saves_it_is_the_same_log(read, saved):
    assert essence(read(saved(log(20, 1)))) == essence(read(log(20, 1)))


def test_an_accent_is_the_same_however_it_is_composed(read):
    (only,) = read(f"{HEADER}_s\n1,Ren\u00e9,f,x,4\n1,Rene\u0301,f,y,5").timelines
    assert (only.player, only.first) == ("Ren\u00e9", {"x": 4, "y": 5})


@pytest.mark.parametrize(
    ("name", "advice"),
    [("log.xlsx", "as CSV"), ("log.csv.gz", "unpack"), ("a.SC2Replay", "docs/starcraft2.md")],
)
def test_a_format_that_is_not_read_says_what_to_do(tmp_path, name, advice):
    (tmp_path / name).write_bytes(b"PK\3\4")
    with pytest.raises(cp.InputError, match=advice):
        cp.read_games(tmp_path / name)


@pytest.mark.parametrize("slip", ["Fox.", "\uff26ox"])
def test_a_slip_in_a_name_makes_no_third_player(read, slip):
    duel = f"{HEADER}_s\n1,Fox,f,x,4\n1,Owl,f,x,5\n"
    with pytest.raises(cp.InputError, match=f"'Fox' and '{slip}' in game '1' may be one player"):
        read(f"{duel}1,{slip},f,y,6")
    assert [each.player for each in read(f"{duel}1,Fox 2,f,y,6").timelines] == ["Fox", "Owl", "Fox 2"]


def test_a_name_keeps_its_signs(read):
    sides = read(f"{HEADER}_s\n№1,Fox²,f,x,4\n№1,Fox2,f,\uff58,5").timelines
    assert [(each.game, each.player, each.first) for each in sides] == [
        ("№1", "Fox²", {"x": 4}),
        ("№1", "Fox2", {"x": 5}),
    ]


@pytest.mark.parametrize(
    ("name", "label", "encoding"),
    [("René", "垫剿挂跌", "utf-8"), ("홍길동", "초반 공격", "cp949"), ("Jürgen", "früh", "cp1252")],
)
def test_names_come_out_as_they_were_typed(read, name, label, encoding):
    text = log(6, 1).replace("player", f"{name} ").replace(f"{name} ", "player", 1).replace("raid", label)
    assert essence(read(text.encode(encoding))) == essence(read(text))
    assert label in read(text).rulebook.labellings["strategy"]["Nomads"]


def test_an_empty_cell_as_r_or_pandas_writes_it(read):
    (only,) = read(f"{HEADER}_s,end,label\n1,a,f,x,4,NA,NA\n1,a,f,NA,NaN,NULL,rush").timelines
    assert (only.first, only.end, only.labels) == ({"x": 4}, None, {"strategy": "rush"})


@pytest.mark.parametrize("limit", ["ROW_LIMIT", "EXPANDED_LIMIT_BYTES"])
def test_a_parquet_file_that_expands_too_far(read, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 100)
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(io.BytesIO(log(20, 1).encode())), file)
    with pytest.raises(cp.InputError, match="the limit of"):
        read(file.getvalue(), "log.parquet")


def test_parquet_is_the_same_log(read):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(io.BytesIO(log(20, 1).encode())), file)
    assert essence(read(file.getvalue(), "log.parquet")) == essence(read(log(20, 1)))


def test_a_parquet_duration_states_its_unit(read):
    file = io.BytesIO()
    columns = {"game": [1], "player": ["a"], "faction": ["f"], "item": ["x"], "time": [timedelta(seconds=95)]}
    pyarrow.parquet.write_table(pyarrow.table(columns), file)
    assert read(file.getvalue(), "log.parquet").timelines[0].first == {"x": 95}


@pytest.mark.parametrize(
    ("heading", "cells", "unit", "frames", "frame_ms"),
    [
        ("time", ["90", "1200"], "seconds", [90, 1200], 1000),
        ("time", ["1:30", "1:00:05"], None, [90, 3605], 1000),
        ("time", ["90s", "2 min"], None, [90, 120], 1000),
        ("minutes", ["1,5", "2,250"], None, [90, 135], 1000),
        ("time_s", ["1,234.5", "2,000"], None, [1235, 2000], 1000),
        ("time_s", ["1.234,5", "2 000"], None, [1235, 2000], 1000),
        ("frame", ["950", "1.200"], None, [950, 1200], None),
        ("Turn", ["3", "12"], None, [3, 12], None),
    ],
)
def test_the_unit_is_stated_by_the_call_the_heading_or_the_cells(
    read, heading, cells, unit, frames, frame_ms
):
    rows = [f"1;a;f;{item};{cell}" for item, cell in zip("xy", cells, strict=True)]
    games = read("\n".join([f"game;player;faction;item;{heading}", *rows]), time_unit=unit)
    assert ([*games.timelines[0].first.values()], games.rulebook.catalog.clock.frame_ms) == (frames, frame_ms)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}\n1,a,f,x,90", "line 2: the time '90' has no unit: give --time-unit"),
        (f'{HEADER}_s\n1,a,f,x,"1,234"', "may be a decimal mark or may group thousands"),
        (HEADER + "".join(f"\n1,a,f,x,0{n}:30:00" for n in range(7)), "took for hours and minutes"),
        (f"{HEADER}_s\n1,a,f,x,-4", "line 2: the time '-4' is not a time"),
        (f"{HEADER}_s\n1,a,f,x,1700000000", "Times count from the start"),
        (f"{HEADER}_s\n1,a,f,x,4\n\n1,a,f,y,", "line 4: has no time"),
        (f"{HEADER}_s\n1,a,f,x,4\n1,a,g,y,5", "line 3: gives 'a' in game '1' the faction 'g', after 'f'"),
        (f"{HEADER}_s,end\n1,a,f,x,40,30", "an order after the game's end"),
        ("game,player,item,when\n1,a,x,4", "lacks the columns faction, time"),
        (f"{HEADER}_s" + "".join(f"\n1,a,f,x{n},4" for n in range(501)), "more than the limit of 500 items"),
        (HEADER, "no rows"),
        ("", "lacks the columns"),
        ("PAR1 and then nothing", "not a readable Parquet file"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, cause):
    with pytest.raises(cp.InputError, match=r"log\.csv: ") as caught:
        read(text)
    assert cause in str(caught.value)


def test_a_heading_and_the_call_must_agree(read):
    with pytest.raises(cp.InputError, match="in seconds, but the call says frames"):
        read(log(2, 1), time_unit="frames")


def test_a_catalog_gives_names_threats_and_rules(read):
    text = f"{HEADER}_s\n1,a,settlers,Rax,70\n1,a,settlers,spearman,130\n1,a,settlers,dragon,140"
    with pytest.warns(cp.CounterplayWarning, match="'dragon'"):
        games = read(text, catalog=FOLDER / "catalog.toml", rules=[FOLDER / "opening.toml"])
    assert games.timelines[0].first == {"barracks": 70, "spearman": 130, "attack": 130}
    assert games.rulebook.label(games.timelines) == [{"opening": "barracks first"}]


def test_a_log_of_brood_war_meets_the_bundled_model(read):
    games = read(f"{HEADER}\n1,a,Z,pool,1:10\n1,a,Z,hatch,2:00\n1,b,T,rax,1:25", model=cp.load_model())
    assert games.timelines[0].first == {"spawning_pool": 1667, "hatchery#2": 2858}
    assert cp.forecast(games.timelines[0], at="2:00").matchup == "ZvT"


def test_any_arff_file_is_one_faction_once_its_unit_is_given(read):
    text = "@relation Elves\n@attribute hall numeric\n@attribute bow numeric\n@attribute plan {a,b}\n@data\n"
    text += "10,-1,a\n20,35.5,b\n"
    with pytest.raises(cp.InputError, match="give --time-unit"):
        read(text, "log.arff")
    timelines = read(text, "log.arff", time_unit="seconds").timelines
    assert [(each.faction, each.first, each.labels["strategy"]) for each in timelines] == [
        ("Elves", {"hall": 10}, "a"),
        ("Elves", {"hall": 20, "bow": 36}, "b"),
    ]


SECONDS = f"{HEADER}_seconds"
SEMICOLONS = SECONDS.replace(",", ";")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'{SECONDS},note\n1,a,F,farm,10,"fast\n1,a,F,mill,20,\n2,b,F,farm,30,', "line 2: has a quote"),
        (f'{SECONDS},note\n\n1,a,F,farm,10,"fast\n1,a,F,mill,20,\n2,b,F,farm,30,5"', "line 3: has a quote"),
        (f'{SECONDS},note\n1,a,F,farm,10,"fast\n1,a,F,mill,20,"slow\n', "line 2: has a quote"),
        (f'Title\n{SECONDS},note\n1,a,F,farm,10,"two\nlines"\n\n1,a,F,mill,,', "line 6: has no time"),
        (f"{SECONDS}\n1,a,F,farm,10\n1,a,F,mill,1,200", "line 3: has more cells"),
        (f"{SECONDS}\n1,a,F,farm,10\n1,a,F,mill,20{',x' * 20}", "line 3: has more cells"),
        (f"{SECONDS},,\n1,a,F,farm,10,,\n1,a,F,mill,1,5,", "line 3: has more cells"),
        (f"{SECONDS},note\n1,a,F,farm,10,\n1,a,F,mill,1,200,", "line 3: has more cells"),
        (f"{SEMICOLONS}\n1;a;F;farm;85\n1;a;F;mill;1.250", "line 3: the time '1.250' has a mark"),
        (f"{SEMICOLONS}\n1;a;F;farm;1.100\n1;a;F;mill;1.250", "line 2: the time '1.100' has a mark"),
        (f"{SECONDS}\n1,a,F,farm,1'30", 'line 2: the time "1\'30" is not a time'),
        (f"{HEADER}\n1,a,F,farm,1:30\n1,a,F,mill,25:10:00", "line 3: the time '25:10:00' may be minutes"),
        (f"{HEADER}\n1,a,F,farm,01:30:00\n1,a,F,mill,02:10:00", "may be minutes and seconds"),
        (f"{HEADER},end\n1,a,F,farm,1:30,31:05:00", "line 2: the time '31:05:00' may be minutes"),
        (f"{HEADER}\n1,a,F,farm,14:03:11\n1,a,F,mill,14:05:31", "'time' seems to hold the time of day"),
        (f"{SECONDS},turn\n1,a,F,farm,100,2", "'time_seconds' and 'turn' could each be the time"),
        (f"{SECONDS},item\n1,a,F,farm,100,mill", "'item' and 'item' could each be the item"),
        (
            f"{SECONDS},match_id\nChess,a,F,x,1,7\nChess,a,F,x,2,8",
            "line 3: the columns 'game' and 'match_id'",
        ),
        (f"{SECONDS}\n1.23457E+11,a,F,farm,100", "line 2: a spreadsheet has rounded"),
        (f"{SECONDS}\n1,a,F,card #A,100", "line 2: in the item 'card #A'"),
    ],
)
def test_what_would_be_misread_is_refused_at_its_line_or_column(read, text, cause):
    with pytest.raises(cp.InputError) as caught:
        read(text)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("text", "unit", "first"),
    [
        (f"{HEADER},game_time\n1,a,F,farm,14:03:11,1:10", None, {"farm": 70}),
        (f"{SECONDS},turn\n1,a,F,farm,100,2", "turns", {"farm": 2}),
        (f"{SECONDS},player_id\n1,a,F,farm,100,2\n1,a,F,mill,110,2", None, {"farm": 100, "mill": 110}),
        (f"{SECONDS}\n1,a,F,farm,12.250\n1,a,F,mill,85.000", None, {"farm": 13, "mill": 85}),
        (f"{SECONDS},end\n1,a,F,farm,10,300,\n1,a,F,mill,20,300,", None, {"farm": 10, "mill": 20}),
        (f"{HEADER}\n1,a,F,farm,59:30\n1,a,F,mill,1:00:00", None, {"farm": 3570, "mill": 3600}),
        (f'{SECONDS},note\n1,a,F,farm,10,"a, b\nc"\n1,a,F,5" gun,20,', None, {"farm": 10, "5_gun": 20}),
        (f"{SECONDS}\n1,a,F,किला,10\n1,a,F,केला,20", None, {"किला": 10, "केला": 20}),
        (f"{SECONDS}\n1,a,F,ป่า,10\n1,a,F,ป้า,20", None, {"ป่า": 10, "ป้า": 20}),
        (f"{SECONDS}\n1,a,F,Bash+,10\n1,a\u200e,F,Bash,20", None, {"bash+": 10, "bash": 20}),
    ],
)
def test_what_only_looks_doubtful_is_read(read, text, unit, first):
    (only,) = read(text, time_unit=unit).timelines
    assert only.first == first


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Иван Русь ферма казарма", "cp1251"),
        ("张三 人族 农场 兵营", "gbk"),
        ("さくら エルフ 農場 タワー", "cp932"),
    ],
)
def test_a_code_page_is_read_and_the_guess_is_shown(read, words, encoding):
    player, faction, *items = words.split()
    text = SECONDS + "".join(f"\n1,{player},{faction},{item},10" for item in items)
    with pytest.warns(cp.CounterplayWarning, match=f"line 2 is '1,{player}"):
        (only,) = read(text.encode(encoding)).timelines
    assert (only.player, only.faction, [*only.first]) == (player, faction, items)


def test_a_key_that_lost_its_vowel_signs_in_an_older_model_is_still_found():
    faction = Faction("F", {"buildings": {"क_ल": {"copies": 2}}})
    assert faction.find("किला#2").key == "क_ल#2"


def test_a_folder_gives_its_log_and_its_arff_and_names_the_table_that_is_neither(tmp_path):
    (tmp_path / "a.arff").write_text("@relation Elves\n@attribute hall numeric\n@data\n10\n")
    (tmp_path / "log.csv").write_text(f"{SECONDS}\n1,a,Orcs,pit,30")
    (tmp_path / "notes.csv").write_text("file,comment\na.arff,good")
    with pytest.warns(cp.CounterplayWarning, match=r"notes\.csv: lacks the columns"):
        games = cp.read_games(tmp_path, time_unit="seconds")
    assert [each.first for each in games.timelines] == [{"hall": 10}, {"pit": 30}]


def test_places_make_expansions_and_proxies(read):
    rows = "1,a,P,gate,50,Proxy\n1,a,P,gate,90,main\n1,a,P,nexus,200,natural\n1,b,T,rax,80,main"
    protoss, terran = read(f"{SECONDS},where\n{rows}", model=cp.load_model()).timelines
    assert [*protoss.first] == ["gateway", "proxy_gateway", "gateway#2", "nexus#2", "expansion#1"]
    assert protoss.places == {"gateway": "proxy", "gateway#2": "main", "nexus#2": "natural"}
    assert "proxy_barracks" not in terran.uncovered | terran.first.keys()


def test_a_where_column_holds_our_places_or_is_about_something_else(read):
    assert read(f"{SECONDS},where\n1,a,F,farm,10,Paris").timelines[0].places == {}
    with pytest.raises(cp.InputError, match="line 3: 'third' is not a place"):
        read(f"{SECONDS},where\n1,a,F,farm,10,main\n1,a,F,farm,20,third")


@pytest.mark.parametrize(
    ("rows", "first", "unknown"),
    [
        ("1,a,F,bow,4", {"bow": 4}, {"bow#3", "attack"}),
        ("1,a,F,bow,4\n1,a,F,bow,5\n1,a,F,bow,9", {"bow": 4, "bow#3": 9}, {"attack"}),
        ("1,a,F,bow,4\n2,b,F,bow,5\n2,b,F,bow,6\n2,b,F,attack,9", {"bow": 4}, set()),
    ],
)
def test_a_log_that_has_counts_or_attacks_also_shows_where_there_were_none(
    read, tmp_path, rows, first, unknown
):
    catalog = tmp_path / "game.toml"
    catalog.write_text("horizon = 20\n[factions.F]\nunits.bow.counts = [3]\nthreats.attack = {}")
    games = read(f"game,player,faction,item,turn\n{rows}", catalog=catalog)
    assert games.timelines[0].read_by(games.rulebook.catalog) == (first, unknown)


@pytest.mark.parametrize("by_time", [False, True])
def test_a_long_log_comes_in_whole_games_whatever_its_order(read, tmp_path, monkeypatch, by_time):
    header, *rows = log(120, 1).splitlines()
    text = "\n".join([header, *sorted(rows, key=lambda row: by_time * float(row.split(",")[4]))])
    whole = read(text)
    monkeypatch.setattr(spool, "BATCH_ROWS", 300)
    monkeypatch.setattr(spool, "BLOCK_ROWS", 70)
    monkeypatch.setattr("counterplay.sources.BATCH_SIDES", 1)
    model = cp.Model(whole.rulebook, {}, [])
    batches = [each.timelines for each in games_in_batches(tmp_path / "log.csv", model)]
    assert max(map(len, batches)) < 80
    assert {(x.game, x.player): x for batch in batches for x in batch} == {
        (x.game, x.player): x for x in whole.timelines
    }
