"""The app: each screen over a large library, its start, and the way from a saved replay to its review."""

import json
import statistics
import subprocess
import time
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

import httpx

import counterplay as cp
from benchmarks.speed.harness import COUNTERPLAY, Bench, peak_megabytes
from benchmarks.speed.inputs import replays
from benchmarks.speed.library import OWNER, multiplied
from benchmarks.speed.results import Cost, Row
from counterplay.companion.owner import confirm_names

GAMES = 10_000
_ARRIVAL, _START = "From a saved replay to its review", "From the start to the first screen"
_SCREEN_TARGET_MS, _TARGETS_MS = (300, 100), {_ARRIVAL: (5000, 2000), _START: (3000, 1000)}


class App:
    """A running `counterplay app`. With `cpu`, time is what its process has used."""

    def __init__(self, process: subprocess.Popen, cpu: bool) -> None:
        address = process.stdout.readline().strip()
        # Like a browser, it keeps its connection open.
        self._client = httpx.Client(base_url=address, follow_redirects=True, timeout=None, trust_env=False)
        self._pid = process.pid
        self.now = self.cpu_seconds if cpu else time.perf_counter

    def cpu_seconds(self) -> float:
        return time.clock_gettime(~self._pid << 3 | 2)  # The id that Linux's clock_getcpuclockid gives.

    def megabytes(self) -> float:
        return peak_megabytes(self._pid)

    def ask(self, path: str, **form: object) -> str:
        answer = self._client.post(path, data=form) if form else self._client.get(path)
        return answer.raise_for_status().text

    def seconds(self, path: str) -> float:
        start = self.now()
        self.ask(path)
        return self.now() - start

    def settle(self) -> None:
        """Until it has loaded all that it loads ahead, as it has while a player reads the first screen."""
        used = -1.0
        while self.cpu_seconds() - used > 0.03:
            used = self.cpu_seconds()
            time.sleep(1.5)


@contextmanager
def started(bench: Bench, library: Path, folder: Path):
    command = [*COUNTERPLAY, "app", folder, "--library", library, "--port=0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield App(process, bench.cpu)
        finally:
            process.terminate()


def screens(library: cp.Library, tries: int) -> dict[str, list[str]]:
    """Several addresses of each screen, none of which the app has been asked before."""

    def each(path, key, values, **more):
        return [f"{path}?{urlencode({key: value, **more})}" for value in islice(values, tries)]

    busiest, *others = [person.name for person in library.players(limit=tries + 1, matchup="PvT")]
    duels = library.search(matchup="ZvT", era="remastered", plan="muta")
    games = [game.id for game in duels if game.id.endswith("-0")] or [game.id for game in duels]
    matchups = "PvT", "PvZ", "PvP", "ZvT", "TvZ"
    seen = [f"lair@3:{second}0" for second in range(tries)]
    return {
        "My games": each("", "matchup", matchups),
        "Search": each("search", "matchup", matchups, item="3rd base before 9:00"),
        "Opponents": each("players", "matchup", matchups),
        "An opponent": each("opponent", "name", others),
        "An opponent, the busiest": each("opponent", "since", range(1998, 2002), name=busiest),
        "The games behind a figure": each("opponent/games", "name", others, figure="attack"),
        "A game": each("game", "id", games),
        "Scout pad": each("pad", "seen", seen, matchup="ZvT"),
        "Drill": each("drill", "matchup", matchups),
        "Overlay": ["overlay"] * tries,
    }


def run(bench: Bench) -> None:
    real = cp.Library(bench.scratch / "real")
    real.ingest(replays(bench, 510))
    rows: dict[str, Row] = {}
    for place, games in enumerate(bench.sizes(GAMES)):
        (folder := bench.scratch / f"followed-{games}").mkdir()
        for what, seconds, megabytes in _waits(bench, real, games, folder):
            row = rows.setdefault(what, Row(f"the app: {what}", f"{games:,} games", ""))
            row.ours[place] = Cost(statistics.median(seconds), megabytes)
            if place == 0:
                bounds = _TARGETS_MS.get(what, _SCREEN_TARGET_MS)
                bench.target(
                    f"{what}, slowest of {len(seconds)}, ms", 1000 * max(seconds), *bounds, at_most=True
                )
    bench.results += rows.values()


def _waits(bench: Bench, real: cp.Library, games: int, folder: Path):
    """What he waits for, the seconds of each try, and the app's peak megabytes by then."""
    library, rounds = multiplied(real, games), 1 if bench.quick else 3
    confirm_names(library, [library.players(limit=1)[0].name])
    addresses = screens(library, 1 if bench.quick else 5)
    with started(bench, library.path, folder) as app:
        app.ask("")
        app.settle()
        app.ask("caster", id=addresses["A game"][0].partition("=")[2])
        for what, paths in addresses.items():
            seconds = []
            for minute, path in enumerate(paths, 2):
                app.ask("caster", at=f"{minute}:00")
                seconds.append(app.seconds(path))
            yield what, seconds, app.megabytes()
        new = enumerate(islice(_new_replays(bench), rounds))
        yield (
            _ARRIVAL,
            [_until_reviewed(app, folder / f"{n}.rep", replay) for n, replay in new],
            app.megabytes(),
        )

    seconds = []
    for _ in range(rounds):
        start = 0 if bench.cpu else time.perf_counter()
        with started(bench, library.path, folder) as app:
            assert "Your latest game" in app.ask("")
            seconds.append(app.now() - start)
            megabytes = app.megabytes()
    yield _START, seconds, megabytes

    if not bench.quick:
        confirm_names(library := multiplied(real, games, has_owner=True), [OWNER])
        with started(bench, library.path, folder) as app:
            app.ask("")
            app.settle()
            seconds = [app.seconds(f"opponent?name={OWNER}&since={year}") for year in range(1998, 2001)]
            yield "The dossier of one who is in every game", seconds, app.megabytes()


def _until_reviewed(app: App, file: Path, replay: bytes) -> float:
    app.settle()
    games, start = json.loads(app.ask("status"))["games"], app.now()
    file.write_bytes(replay)
    while json.loads(app.ask("status"))["games"] == games:
        time.sleep(0.1)
    app.ask(f"game?id={file.name}")
    return app.now() - start


def _new_replays(bench: Bench):
    return (file.read_bytes() for file in sorted((bench.data / "broodwar/engine/replays").rglob("*.rep")))
