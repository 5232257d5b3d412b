"""Install counterplay without extras, away from the checkout, and run both halves in Windows code pages.

Usage: python scripts/check_install.py [WHEEL or git+URL]. By default, pip builds a wheel of this checkout.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from itertools import cycle
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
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
    f"ingest . --library {NAME} --jobs 2": "Added 10 games",
    f"search --library {NAME} --player {NAME} --json": json.dumps(NAME),
    f"players --library {NAME}": "Badger",
    f"scout {NAME} --library {NAME} --html dossier.html": "hatch first",
    f"export --out {NAME}.h": "",
    "soccer actions match.rcg.gz --json": "dash",
    f"soccer predict match.rcg.gz --html match.html --team l --save {NAME}.cases": "ours",
    f"soccer export --out {NAME}-soccer.h": "",
}
NEED_EXTRAS = {
    "train *.rep --from bundled --out model.safetensors": "train",
    "reproduce strategy --data . --out tables": "papers",
    "soccer duel --train --dribbler scripted --defenders defenders": "duel",
    "crawl http://127.0.0.1:0 --out downloads": "crawl",
    "ingest . --library other --cluster tcp://127.0.0.1:0": "cluster",
}


def run(program: Path, command: str, folder: Path, code_page: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"PYTHONIOENCODING": code_page}
    return subprocess.run(
        [program, *shlex.split(command)], cwd=folder, env=environment, capture_output=True, encoding=code_page
    )


def faults(programs: Path, folder: Path) -> list[str]:
    folder.mkdir()
    subprocess.run([programs / "python", "-c", MAKE_REPLAYS], cwd=folder, check=True)
    shutil.copy(CHECKOUT / "tests/soccer/data/v6.rcg.gz", folder / "match.rcg.gz")
    found = []
    for command, code_page in zip([*COMMANDS, *NEED_EXTRAS], cycle(CODE_PAGES)):
        done = run(programs / "counterplay", command, folder, code_page)
        if command in COMMANDS:
            passed = done.returncode == 0 and COMMANDS[command] in done.stdout
        else:
            passed = done.returncode == 1 and f'pip install ".[{NEED_EXTRAS[command]}]"' in done.stderr
        if not passed or "warning" in done.stderr.lower():
            found.append(f"counterplay {command} ({code_page}):\n{done.stdout}{done.stderr}")
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="내 문서 ") as home:
        venv.create(Path(home, "venv"), with_pip=True)
        programs = Path(home, "venv", "Scripts" if os.name == "nt" else "bin")
        install = "-m", "pip", "install", "--quiet", "--no-compile", *(sys.argv[1:] or [CHECKOUT])
        subprocess.run([programs / "python", *install], check=True)
        sys.exit("\n".join(faults(programs, Path(home, "리플레이 [1]"))) or None)
