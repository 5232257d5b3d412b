"""What any installed counterplay must do: the main jobs of both halves, and every screen of the app."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

Program = Sequence[str | Path]

CHECKOUT = Path(__file__).resolve().parents[1]
STARTED = time.monotonic()
PATIENCE_SECONDS = 600
CODE_PAGES = ("cp437", "cp949", "cp1252")
NAME = "여우é"
MAKE_REPLAYS = f"""
from pathlib import Path
from counterplay.broodwar.replay.writer import Seat, build, replay_bytes
for game in range(10):
    terran = Seat("Badger", "Terran", build(1, "Terran", f"0:01 scv, 0:55 depot, 1:2{{game}} barracks"))
    orders = build(0, "Zerg", f"0:01 drone, 1:40 hatchery natural, 2:0{{game}} pool, 3:30 lair")
    replay = replay_bytes([Seat({NAME!a}, "Zerg", orders), terran], 9000)
    Path({NAME!a} + f"{{game or ''}}.rep").write_bytes(replay)
"""

# Each command, and something that it prints.
COMMANDS = {
    "--help": "scout",
    "builds *.rep": "Spawning Pool",
    f"builds {NAME}.rep --features {NAME}.csv --json": json.dumps(NAME),
    f"predict {NAME}.rep --at 4:00": "expect next",
    f"predict {NAME}.rep --html {NAME}.html": "",
    "predict --matchup ZvT lair@3:30 --json": "strategy",
    f"review {NAME}.rep --html review.html --json": "moments",
    f"ingest . --library {NAME} --jobs 2": "Added 10 games",
    f"search --library {NAME} --player {NAME} --json": json.dumps(NAME),
    f"players --library {NAME}": "Badger",
    f"scout {NAME} --library {NAME} --html dossier.html": "hatch first",
    f"export --out {NAME}.h": "",
    "export --out Counterplay.java": "",
    "soccer actions match.rcg.gz --json": "dash",
    f"soccer predict match.rcg.gz --html match.html --team l --save {NAME}.cases": "ours",
    "soccer scout example.rcg.gz --team Example --html team.html": "possession",
    f"soccer export --out {NAME}-soccer.h": "",
}
# Each screen, and something that it shows of the made-up games.
SCREENS = {
    "": "These games are made up",
    "search?words=2+hatch+muta": "Example Zerg",
    "players": "Example Protoss",
    "opponent?name=Example+Zerg": "His usual build",
    "game": "against his own wins",
    "pad?matchup=ZvT&seen=lair@3:10": "hatch muta",
    "drill": "What does he go into?",
    "caster": "Cast it",
    "overlay": "stage",
}


def forget_python_settings() -> None:
    """They might lead back to the checkout, or make every command compile its libraries' source again."""
    for name in "PYTHONPATH", "PYTHONDONTWRITEBYTECODE":
        os.environ.pop(name, None)


def run(
    program: Program, command: str, folder: Path, code_page: str = "utf-8"
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*program, *shlex.split(command)],
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": code_page},
        input="",
        capture_output=True,
        encoding=code_page,
        errors="replace",
        timeout=PATIENCE_SECONDS,
    )


def check_commands(python: Program, counterplay: Program, folder: Path) -> None:
    (folder / "make_replays.py").write_text(MAKE_REPLAYS)
    made = run(python, "make_replays.py", folder)
    expect(made.returncode == 0, "Python writes replays", made.stderr)
    shutil.copy(CHECKOUT / "tests/soccer/data/v6.rcg.gz", folder / "match.rcg.gz")
    shutil.copy(CHECKOUT / "examples/match.rcg.gz", folder / "example.rcg.gz")
    for (command, wanted), code_page in zip(COMMANDS.items(), cycle(CODE_PAGES)):
        done = run(counterplay, command, folder, code_page)
        passed = done.returncode == 0 and wanted in done.stdout and "warning" not in done.stderr.lower()
        expect(passed, command, done.stdout + done.stderr)


def check_app(program: Program, folder: Path) -> None:
    (replays := folder / "replays").mkdir()
    start = [*program, "--no-browser", "--port=0", "--library=app"]
    pipes = {"cwd": folder, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(start, text=True, **pipes) as app:
        try:
            address = next((line.strip() for line in app.stdout if line.startswith("http")), "")
            expect(bool(address), "the app starts", "It ended without printing its address.")
            opener = build_opener(ProxyHandler({}))

            def ask(path: str, form: bytes | None = None) -> str:
                return opener.open(address + path, form, PATIENCE_SECONDS).read().decode()

            ask("made-up", b"")
            for path, wanted in SCREENS.items():
                expect(wanted in (page := ask(path)), f"the screen /{path}", page[-2000:])
            second = subprocess.run([*start, replays.name], text=True, timeout=PATIENCE_SECONDS, **pipes)
            expect(address in second.stdout, "a second start opens the first app", second.stdout)
            time.sleep(2)  # So that it is the watch that finds the file.
            shutil.copy(CHECKOUT / "examples/zvt.rep", replays)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not (games := json.loads(ask("status"))["games"]) and time.monotonic() < deadline:
                time.sleep(0.1)
            expect(games == 1, "a saved replay is taken in", ask("")[-2000:])
            ask("quit", b"")
            expect(app.wait(PATIENCE_SECONDS) == 0, "Quit ends the app", app.stdout.read())
        finally:
            app.kill()


def expect(holds: bool, what: str, output: str) -> None:
    print(f"{time.monotonic() - STARTED:4.0f} s  {'ok' if holds else 'FAILED'}  {what!a}", flush=True)
    if not holds:
        sys.exit(output)
