"""Memory across games, in Python, C and Java, which share its files."""

import os
import random
import resource
import shutil
import subprocess
import sys
import time
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from bots.support_games import RandomGame
from bots.support_header import fuzz_inputs

import counterplay as cp
from counterplay import bots
from counterplay.bots import memory_file
from counterplay.bots.stream import Stream

OK, DAMAGED, NEWER, FAILED = range(4)
STORED = Path(__file__).with_name("stored")
NAME = "Some Bot"
FAST_POOL = "unit 142 1 2000 700 0 1"


def fast_pool(history=None):
    zerg = cp.Opponent("ZvT", history=history)
    bots.see_unit(zerg, 142, 2000, unit_id=1, hit_points=700, completed=False, where="main")
    return zerg


class InPython:
    def __init__(self, read, write):
        self.read, self.write = read, write

    def remember(self, name=NAME):
        return self._status(lambda: self._memory(name).remember(fast_pool(), 9000))[0]

    def recall(self, name=NAME):
        return self._status(lambda: len(self._memory(name).games()))

    def _memory(self, name):
        return bots.Memory(name, read=self.read, write=self.write)

    @staticmethod
    def _status(work):
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                result, messages = work(), [str(each.message) for each in caught]
            except cp.InputError as error:
                result, messages = None, [str(error)]
        kinds = [
            NEWER if "upgrade" in each else DAMAGED if "damaged" in each else FAILED for each in messages
        ]
        return [max(kinds, default=OK), result]


class InExported:
    def __init__(self, read, write, header):
        self.read, self.write, self._header = read, write, header
        self.start = [f"read |{read}", f"write |{write}", "start 0 1 -1"]

    def remember(self, name=NAME):
        return self._header.run([*self.start, FAST_POOL, f"remember 9000 |{name}"])[-1][0]

    def recall(self, name=NAME):
        return self._header.run([*self.start, f"recall |{name}"])[-1]


@pytest.fixture
def folders(tmp_path_factory):
    both = [tmp_path_factory.mktemp("bot") / name for name in ("read", "write")]
    for folder in both:
        folder.mkdir()
    return both


@pytest.fixture(params=["python", "header", "java"])
def bot(request, folders):
    if request.param == "python":
        return InPython(*folders)
    return InExported(*folders, request.getfixturevalue(request.param))


def file_in(folder, name=NAME):
    return folder / f"{memory_file.file_stem(name)}.txt"


def sealed(body):
    return body + b"end %08x\n" % zlib.crc32(body)


def test_a_repeated_build_is_expected_in_the_fifth_game(folders):
    memory, expected = bots.Memory(NAME, read=folders[0], write=folders[1]), []
    for _ in range(5):
        expected.append(cp.Opponent("ZvT", history=memory.history()).forecast(0).opening["4 or 5 pool"])
        memory.remember(fast_pool(memory.history()), 9000)
    assert expected == sorted(expected)
    assert expected[4] > max(2 * expected[0], 0.35)


def test_a_prior_cannot_confirm_itself(folders):
    memory = bots.Memory(NAME, read=folders[0], write=folders[1])
    convinced = cp.History({"ZvT": {"opening": {"4 or 5 pool": 1000}}})
    for _ in range(5):
        memory.remember(cp.Opponent("ZvT", history=convinced), 9000)
    assert cp.Opponent("ZvT", history=memory.history()).forecast(0).opening["4 or 5 pool"] < 0.03


def test_c_and_java_write_pythons_bytes_and_forecast_as_python_from_them(any_exported, folders, tmp_path):
    header, rng = any_exported, random.Random(3)
    memory = bots.Memory("Bötchen", read=tmp_path, write=tmp_path)
    lines = InExported(*folders, header).start[:2]
    matchups = ["ZvT", "ZvT", "PvT", "ZvP", "Zerg"] if header.model.catalog.eras else [*header.model.weights]
    for _ in range(memory_file.KEPT_GAMES + 3):
        game = RandomGame(header, rng, rng.choice(matchups)).play(rng.choice([0, 5, 25]))
        memory.remember(game.opponent, game.frame + 7)
        lines += [*game.lines, f"remember {game.frame + 7} |Bötchen"]
    history, games = memory.history(model=header.model), []
    for matchup in [*matchups, None, None, None, None, None, None]:
        games.append(game := RandomGame(header, rng, matchup, history).play(rng.choice([0, 3])))
        lines += [game.lines[0], "recall |Bötchen", *game.lines[1:], f"forecast {game.frame}"]
    answers = [
        answer for line, answer in zip(lines, header.run(lines), strict=True) if line.startswith("forecast")
    ]

    assert file_in(folders[1], "Bötchen").read_bytes() == memory.path.read_bytes()
    assert len(memory.games()) == memory_file.KEPT_GAMES
    for game, answer in zip(games, answers, strict=True):
        assert answer[2:] == pytest.approx(header.in_order(game.opponent.forecast(game.frame)), abs=0.001)


def test_games_add_up_through_a_tournaments_rounds_and_without_them(bot):
    assert bot.recall() == [OK, 0]
    for played in range(1, 6):
        assert bot.remember() == OK
        if played % 2 == 0:
            shutil.move(file_in(bot.write), file_in(bot.read))
        assert bot.recall() == [OK, played]


def test_a_stale_copy_in_the_write_folder_does_not_win(bot):
    bot.remember()
    stale = file_in(bot.write).read_bytes()
    bot.remember()
    shutil.move(file_in(bot.write), file_in(bot.read))
    file_in(bot.write).write_bytes(stale)
    assert bot.recall() == [OK, 2]


@pytest.mark.parametrize("name", ["../../x", "/tmp/x", "..\\..\\x", "CON", "", ".", "a" * 1500, "저그:%s%n"])
def test_a_name_cannot_choose_the_path(bot, name):
    assert bot.remember(name) == OK
    assert [*bot.write.parent.rglob("*.*")] == [file_in(bot.write, name)]
    assert bot.recall(name) == [OK, 1]
    assert bot.recall(f"{name}?") == [OK, 0]


@pytest.mark.parametrize("folder", [STORED, STORED / "format-2"], ids=["1", "2"])
def test_the_stored_example_of_each_format_opens_also_with_windows_line_ends(bot, folder):
    [stored] = folder.glob("counterplay-*.txt")
    for content in stored.read_bytes(), stored.read_bytes().replace(b"\n", b"\r\n"):
        (bot.read / stored.name).write_bytes(content)
        assert bot.recall() == [OK, 2]


def test_games_of_format_1_are_kept_whole_and_their_absences_are_glances(bot):
    [stored] = STORED.glob("counterplay-*.txt")
    shutil.copy(stored, bot.read)
    bot.remember()
    assert b"\n".join(stored.read_bytes().splitlines()[2:-1]) in file_in(bot.write).read_bytes()

    file_in(bot.read).write_bytes(
        sealed(b"counterplay memory 1\nplayed 1\ngame Zerg Terran 3000\nspawning_pool - - 3000 3000\n")
    )
    old = bots.Memory(NAME, read=bot.read, write=bot.read).history().counts["ZvT"]["opening"]
    for glance in True, False:
        zerg = cp.Opponent("ZvT")
        zerg.absent("pool", 3000, glance=glance)
        assert (old == pytest.approx(zerg.forecast(3000).opening)) == glance


@pytest.mark.parametrize("folder", ["read", "write"])
@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-20], lambda b: b.replace(b"9000", b"9001")])
def test_a_damaged_file_is_no_memory_and_is_kept(bot, folder, damage):
    bot.remember()
    damaged = damage(file_in(bot.write).read_bytes())
    file_in(bot.write).unlink()
    file_in(getattr(bot, folder)).write_bytes(damaged)
    assert bot.recall() == [DAMAGED, 0]
    assert bot.remember() == DAMAGED
    assert [each.read_bytes() for each in bot.write.glob("*.damaged")] == [damaged]
    assert bot.recall()[1] == 1


@pytest.mark.parametrize(
    ("content", "status"),
    [(b"counterplay memory 3\nwho knows", NEWER), (bytes(5 << 20), FAILED)],
    ids=["newer", "huge"],
)
def test_a_file_that_is_not_understood_is_left_alone(bot, content, status):
    file_in(bot.read).write_bytes(content)
    assert (bot.recall(), bot.remember()) == ([status, 0], status)
    assert not [*bot.write.iterdir()]


def test_a_folder_that_cannot_be_written_is_reported(bot):
    bot.write.rmdir()
    bot.write.touch()
    assert bot.remember() == FAILED


def test_names_that_this_model_lacks_are_passed_over_and_kept(bot):
    body = b"counterplay memory 1\nplayed 2\ngame Xel ? 5\nwarp - 3 - -\ngame Zerg Terran 9\nroach - 3 - -\n"
    file_in(bot.read).write_bytes(sealed(body))
    assert bot.remember() == OK
    assert body.partition(b"2\n")[2] in file_in(bot.write).read_bytes()
    assert [*bots.Memory(NAME, read=bot.read, write=bot.write).history().counts] == ["ZvT"]


@pytest.mark.parametrize("bot", ["python", "header"], indirect=True)  # Java catches the signal.
def test_a_writer_that_is_killed_midway_loses_nothing(bot, header):
    bot.remember()
    before = file_in(bot.write).read_bytes()
    program = (
        "import signal, sys, counterplay as cp, counterplay.bots as bots;"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL);"
        f"bots.Memory({NAME!r}, write=sys.argv[1]).remember(cp.Opponent('ZvT'), 9000)"
    )
    killed = subprocess.run(
        [header.folder / "driver"]
        if isinstance(bot, InExported)
        else [sys.executable, "-B", "-c", program, bot.write],
        input=f"read |{bot.read}\nwrite |{bot.write}\nstart 0 1 -1\nremember 9000 |{NAME}\n".encode(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40)),
    )
    assert killed.returncode < 0
    assert file_in(bot.write).read_bytes() == before
    os.utime(file_in(bot.write).with_suffix(".lock"), (1, 1))  # So as not to wait for it to grow stale.
    assert (bot.remember(), bot.recall()) == (OK, [OK, 2])


def test_a_killed_writers_lock_is_taken_over(bot):
    lock = file_in(bot.write).with_suffix(".lock")
    lock.touch()
    os.utime(lock, (1, 1))
    assert bot.remember() == OK
    assert [*bot.write.iterdir()] == [file_in(bot.write)]


def test_writers_that_share_a_folder_lose_no_game(header, java, folders):
    each, start = 25, InExported(*folders, header).start

    def in_streams():
        stream = Stream(cp.load_model(), read=folders[0], write=folders[1])
        while not file_in(folders[1]).exists():
            time.sleep(0.001)
        for _ in range(each):
            assert "error" not in stream.answer(b'{"matchup": "ZvT", "opponent": "Some Bot", "end": true}')

    with ThreadPoolExecutor(6) as pool:
        writers = [
            pool.submit(one.run, [*start, *[f"remember 9 |{NAME}"] * each]) for one in (java, header) * 2
        ]
        for writer in [pool.submit(in_streams), pool.submit(in_streams), *writers]:
            writer.result()
    assert memory_file.parsed(file_in(folders[1]).read_bytes()).played == 6 * each
    assert [*folders[1].iterdir()] == [file_in(folders[1])]


def test_all_readers_judge_mutated_files_alike(exported, folders):
    header, rng = exported, random.Random(4)
    originals = [each.read_bytes()[: -len(sealed(b""))] for each in sorted(STORED.rglob("counterplay-*.txt"))]
    pieces = [
        b"",
        b" ",
        b"\n",
        b"\r",
        b"\0",
        b"\xff",
        b"-",
        b"9" * 8,
        b"0",
        b"x" * 199,
        b"game ",
        b"end ",
        b"2",
        b"?",
    ]
    in_python, in_c, statuses = InPython(*folders), InExported(*folders, header), set()
    for _ in range(0, fuzz_inputs(500), 500):
        for number in range(500):
            body = bytearray(rng.choice(originals))
            for _ in range(rng.choice([1, 1, 2, 5])):
                at = rng.randrange(len(body) + 1)
                body[at : at + rng.choice([0, 1, 1, 4, 30])] = rng.choice([*pieces, rng.randbytes(2)])
            content = sealed(bytes(body))
            file_in(folders[0], str(number)).write_bytes(
                content[: rng.choice([None] * 9 + [rng.randrange(len(content))])]
            )
        script = [
            *in_c.start,
            *(line for number in range(500) for line in (f"recall |{number}", "forecast 0")),
        ]
        answers = header.run(script)[len(in_c.start) :]
        for number, (status, _), forecast in zip(range(500), answers[::2], answers[1::2], strict=True):
            assert in_python.recall(str(number))[0] == status, file_in(folders[0], str(number)).read_bytes()
            statuses.add(status)
            if status == OK:
                history = bots.Memory(str(number), read=folders[0], write=folders[1]).history()
                expected = header.in_order(cp.Opponent("ZvT", history=history).forecast(0))
                assert forecast[2:] == pytest.approx(expected, abs=0.001)
    assert statuses >= {OK, DAMAGED}
