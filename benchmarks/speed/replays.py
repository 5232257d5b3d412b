"""Reading replays, `builds`, and `predict` on replays."""

import shutil

import counterplay as cp
from benchmarks.speed.harness import Bench, Job
from benchmarks.speed.inputs import duels, replays
from benchmarks.speed.results import Cost


def screp(bench: Bench, files: int) -> Job | None:
    """Its command on each file, parsing and printing nothing, less as many start-ups."""
    loop = ["sh", "-c", 'for file in "$0"/*; do screp "$@" "$file"; done; true', replays(bench, files)]
    parsing = bench.command("-header=false", "-computed=false", program=loop, cores=1)
    starting = bench.command("-version", program=loop, cores=1)
    return (lambda: Cost(parsing().seconds - starting().seconds)) if shutil.which("screp") else None


def run(bench: Bench) -> None:
    def reading(read, n):
        return bench.python(lambda files: list(map(read, files)), [sorted(replays(bench, n).iterdir())])

    def on_folder(*words):
        return lambda n: bench.command(words[0], replays(bench, n), *words[1:])

    def on_duels(*words):
        """Size 0 is for a page, which shows one game."""
        return lambda n: bench.command(*words, *(game.file for game in duels(bench.data)[: n or 1]))

    def reviewing(n):
        return bench.python(lambda game: cp.review_game(game.file), duels(bench.data)[:n])

    bench.time("`builds`", 51, "replays", on_folder("builds"))
    bench.time("`builds --json`", 51, "replays", on_folder("builds", "--json"))
    bench.time(
        "`builds --features`", 51, "replays", on_folder("builds", "--features", bench.out / "2009.csv")
    )
    row = bench.time("`predict`", 1, "replay", on_duels("predict"))
    bench.target("`predict` on one replay, seconds", row.seconds[0], 2, 1, at_most=True)
    bench.time("`predict --at --json`", 30, "replays", on_duels("predict", "--at=5:00", "--json"))
    bench.time("`predict --html`", 0, "", on_duels("predict", "--html", bench.out / "game.html"))
    bench.time("`review`", 1, "replay", on_duels("review"))
    bench.time("`review --html`", 0, "", on_duels("review", "--html", bench.out / "review.html"))
    bench.time("`cp.review_game`, for each game", 2, "replays", reviewing)
    bench.time("`cp.read_header`", 51, "replays", lambda n: reading(cp.read_header, n))
    peer = "screp", lambda n: screp(bench, n)
    row = bench.time("`cp.read_game`", 51, "replays", lambda n: reading(cp.read_game, n), peer)
    bench.target("reading 510 replays, times as fast as screp", row.gains[1], 2, 4)

    def played_back(file):
        sides = [player.playback for player in cp.read_game(file).players]
        return [len(side.steps) + len(side.attacks) + len(side.saw) for side in sides]

    bench.time(
        "`cp.read_game` with the whole playback", 51, "replays", lambda n: reading(played_back, n), peer
    )
