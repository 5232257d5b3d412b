"""The replay library: `ingest`, the queries, and `crawl` on loopback."""

import os
import shutil
import zlib
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from math import nan
from threading import Thread

import duckdb
import pyarrow.parquet as pq

import counterplay as cp
from benchmarks.speed.harness import Bench
from benchmarks.speed.inputs import replays
from benchmarks.speed.replays import screp
from counterplay.library.folder import Folder, Part, footer_checksum
from counterplay.library.parquet import table_bytes
from counterplay.library.revision import rules_revision

PART_GAMES = 8000
OWNER = "owner"
_COPIES = """
    SELECT rows.* REPLACE (id || '-' || copy AS id, file || copy AS file {changes})
    FROM rows, (SELECT range AS copy, repeat(' ' || copy, copy % 2) AS mark FROM range({first}, {last}))
    ORDER BY copy, rows.id"""
_RENAMED = ", ".join(f"{name} || mark AS {name}" for name in ("name", "handle", "opponent"))
_CHANGES = {"replays": "", "players": f", date + to_hours(copy) AS date, {_RENAMED}"}
_OWNED = f"""
    SELECT * EXCLUDE (is_his) REPLACE (
        if(is_his, '{OWNER}', name) AS name, if(is_his, '{OWNER}', handle) AS handle,
        if(is_his, '', tag) AS tag, if(is_his OR matchup IS NULL, opponent, '{OWNER}') AS opponent
    )
    FROM (SELECT *, slot = min(slot) OVER (PARTITION BY id) AS is_his FROM ({{copies}}))"""


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def multiplied(real: cp.Library, games: int, has_owner: bool = False) -> cp.Library:
    """Its one part's games again and again, an hour later. Every other copy has names of its own.

    With `has_owner`, the first player of every game is `OWNER`, as in a library of one's own games.
    """
    source, stored = Folder(real.path), len(real.search())
    folder = Folder(shutil.copytree(real.path, real.path.with_name(f"library-{games}{'-owned' * has_owner}")))
    manifest, copies, step = source.manifest(), -(-games // stored), PART_GAMES // stored
    for manifest.last_part, first in enumerate(range(0, copies, step)):
        part, last = f"{manifest.last_part:06}", min(first + step, copies)
        contents = {"timelines": source.file("timelines", "000000").read_bytes()}
        for name, changes in _CHANGES.items():
            rows = pq.read_table(real.path / name)
            query = _COPIES.format(changes=changes, first=first, last=last)
            if has_owner and name == "players":
                query = _OWNED.format(copies=query)
            contents[name] = table_bytes(duckdb.sql(query).to_arrow_table().cast(rows.schema))
        for name, content in contents.items():
            folder.file(name, part).write_bytes(content)
        sums = {name: zlib.crc32(content) for name, content in contents.items()}
        footer = footer_checksum(folder.file("replays", part))
        manifest.parts[part] = Part(
            stored * (last - first), sums.pop("replays"), footer, rules_revision(), sums
        )
    folder.save(manifest)
    return cp.Library(folder.path)


def run(bench: Bench) -> None:
    def ingest(n, cores=None, library=bench.out):
        return bench.command("ingest", replays(bench, n), "--library", library, cores=cores)

    @cache
    def ingested(n):
        ingest(n, library=bench.scratch / f"ingested-{n}")()
        return cp.Library(bench.scratch / f"ingested-{n}")

    @cache
    def large(n):
        return multiplied(ingested(51 if bench.quick else 510), n)

    @cache
    def busiest(n):
        return large(n).players(limit=1)[0].name

    def query(words, n):
        words = [word.format(busiest(n), out=bench.out) for word in words]
        return bench.command(*words, "--library", large(n).path)

    def from_a_zip(n):
        archive = shutil.make_archive(str(replays(bench, n)), "zip", replays(bench, n))
        return bench.command("ingest", archive, "--library", bench.out)

    def after_an_upgrade(n):
        folder = Folder(ingested(n).path)
        search = bench.command("search", "--library", folder.path)

        def job():
            manifest = folder.manifest()
            for part in manifest.parts.values():
                part.rules = "older"
            folder.save(manifest)
            return search()

        return job

    def in_python(ask, n):
        return bench.python(partial(ask, large(n)), [busiest(n)])

    peer = "screp", lambda n: screp(bench, n) if n <= 510 else None
    one = bench.time("`ingest`, one core", 510, "replays", partial(ingest, cores=1), peer)
    two = bench.time("`ingest`, two cores", 510, "replays", partial(ingest, cores=2))
    again = bench.time("`ingest`, nothing new", 510, "replays", lambda n: ingest(n, library=ingested(n).path))
    bench.target(
        "`ingest` of 510 files on one core, from its start, times as fast as screp", one.gains[0], 1, 2
    )
    gain = 10 * one.theirs[0].seconds / one.seconds[1]
    bench.target("`ingest` of 5,100 files on one core, with the playback, times as fast as screp", gain, 1, 2)
    gain = one.seconds[1] / two.seconds[1] if len(os.sched_getaffinity(0)) > 1 and not bench.cpu else nan
    bench.target("the same on two cores, times as fast as on one", gain, 1.5, 1.9)
    bench.target("the same with nothing new, times as fast", two.seconds[1] / again.seconds[1], 10)
    bench.time("`ingest` of a zip", 51, "replays", from_a_zip)
    bench.time("the first `search` after an upgrade", 51, "replays", after_an_upgrade)

    rows = {
        what: bench.time(what, 10_000, "games", partial(query, words))
        for what, words in {
            "`search --player`": ["search", "--player={}"],
            "`search --matchup --item`": ["search", "--matchup=ZvT", "--item=lair before 4:00"],
            "`search --json`, every game": ["search", "--json"],
            "`search --csv`, every game": ["search", "--csv={out}/games.csv"],
            "`players`": ["players"],
            "`players --json`, everybody": ["players", "--json"],
            "`scout --html`, the busiest player": ["scout", "{}", "--html={out}/dossier.html"],
            "`scout --json`, the busiest player": ["scout", "{}", "--json"],
            "`predict --history --library`": ["predict", "--matchup=PvT", "core@2:15", "--history={}"],
        }.items()
    }
    for what in "`search --player`", "`scout --html`, the busiest player":
        bench.target(f"{what}, 100,000 games, seconds", rows[what].seconds[1], 2, 0.5, at_most=True)
    megabytes = max(row.ours[1].megabytes for row in rows.values())
    bench.target("any query of 100,000 games, MB", megabytes, 1000, at_most=True)
    for what, ask in {
        "`Library.search`": lambda library, _: library.search(matchup="ZvT"),
        "`Library.players`": lambda library, _: library.players(),
        "`cp.ladder`": lambda library, _: cp.ladder(library),
        "`Library.game`": lambda library, name: library.game(library.search(player=name, limit=1)[0].id),
        "`Library.history`, the busiest player": lambda library, name: library.history(name),
        "`cp.scout`, the busiest player": lambda library, name: cp.scout(name, library),
    }.items():
        bench.time(what, 10_000, "games", partial(in_python, ask))

    def crawl(n):
        page = f"http://127.0.0.1:{server.server_port}/{replays(bench, n).name}/"
        return bench.command("crawl", page, "--delay=0", "--out", bench.out)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=bench.scratch)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        # Fewer than elsewhere, as one of the last replays is cut short, which fails a crawl.
        bench.time("`crawl`", 45, "replays", crawl)
        server.shutdown()
