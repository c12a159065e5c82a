"""Times each feature through each way in, on a small and a large input, beside a baseline from the same run.

    python -m benchmarks.features [--parts start_up tanks cores tick doom freedroid eye results books] [--seed 1000]

Prints Markdown tables. A ratio is the baseline's time over ours, so more is better. All inputs are made here, from a
seed that nothing was tuned on.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import anyio
import msgpack
import psutil
import pypdfium2
import zstandard
from fpdf import FPDF
from mcp import Client, StdioServerParameters
from PIL import Image

import arena
from arena.games import find_game
from arena.games.freedroid.books import walkthrough
from arena.run.progress import Progress
from benchmarks.report_scale import ARENA, repeat_run
from eye import Claim, Eye, learn_eye
from pilot.rpg.books.compiler import open_books
from tests.arena.games.rpg.player import Player

HERE = Path(__file__).parent
ROLES = {
    "/bzflag": "the game's clients: moving and drawing",
    "/bzfs": "the game's server",
    "SeatActor": "seats: claims, windows, pilots, the gate",
    "HostActor": "hosts: the clock and the game's post",
    "EyeActor": "the eye",
    "RefereeActor": "referees: the teacher and the black box",
}


def timed(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def run(*command: object) -> str:
    """Learning exits with 1 if its eye has not passed the gate, which a small input cannot."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode and "learn" not in command:
        sys.exit(done.stderr)
    return done.stdout


def row(feature: str, size: str, way: str, ours: float, baseline: str, theirs: float) -> None:
    print(
        f"| {feature} | {size} | {way} | {ours:.3g} s | {baseline} | {theirs:.3g} s | {theirs / ours:.2g} |", flush=True
    )


class Bench:
    def __init__(self, scratch: Path, seed: int) -> None:
        self._scratch, self._seed = scratch, seed
        self.notes: list[str] = []

    def _folder(self) -> Path:
        return Path(mkdtemp(dir=self._scratch))

    def _by_command(self, *before: object, **options: object) -> float:
        flags = (word for name, value in options.items() for word in (f"--{name}", value))
        return timed(run, *before, *ARENA, "campaign", *flags, "--seed", self._seed, "--out", self._folder())

    def _by_call(self, **options: Any) -> float:
        return timed(arena.run_campaign, seed=self._seed, out=self._folder(), **options)

    def start_up(self) -> None:
        ours, python = (
            min(timed(run, *words) for _ in range(5)) for words in ((*ARENA, "--help"), (ARENA[0], "-c", ""))
        )
        row("`arena --help`", "", "command", ours, "starting Python", python)

    def tanks(self) -> None:
        for tanks, seconds, way in ((2, 60, "Python"), (6, 30, "Python"), (6, 30, "command"), (32, 5, "command")):
            ours = (self._by_call if way == "Python" else self._by_command)(tanks=tanks, seconds=seconds, matches=2)
            bare = run(ARENA[0], HERE / "bare_bzflag.py", "--tanks", tanks, "--seconds", max(60 // tanks, 2))
            size = f"2 matches of {seconds} s, {tanks} tanks"
            row("BZFlag", size, way, ours, "the bare game, without its start", 2 * seconds / json.loads(bare)["speed"])

    def cores(self) -> None:
        one = "taskset", "-c", min(os.sched_getaffinity(0))
        options = {"matches": 4}
        row(
            "Two cores",
            "4 default matches",
            "command",
            self._by_command(**options),
            "one core",
            self._by_command(*one, **options),
        )

    def tick(self) -> None:
        """Engines end with their matches, so the shares are taken over the middle of the first two."""
        started, shares, moments = time.perf_counter(), [], {}

        def watch(progress: Progress) -> None:
            for match, share in progress.playing.items():
                if share:
                    moments.setdefault(match, []).append((time.perf_counter() - started, share))
            if all(0.15 < progress.playing.get(match, 0) < 0.85 for match in (1, 2)):
                shares.append(_processor_seconds())

        self._by_call(matches=4, seconds=90, on_progress=watch)
        spent = shares[-1] - shares[0]
        self.notes += ["| Where a tick's time goes | Share |", "|---|---|"]
        self.notes += [f"| {role} | {seconds / spent.total():.0%} |" for role, seconds in spent.most_common()]
        (begin, end), *_ = spans = [_span(moments[match]) for match in sorted(moments)]
        gaps = [later[0] - ended for later, ended in zip(spans[2:], sorted((end, spans[1][1])), strict=True)]
        self.notes.append(
            f"\nFirst tick after {begin:.1f} s. Between matches in a slot: {min(gaps):.1f} to {max(gaps):.1f} s."
        )

    def doom(self) -> None:
        for matches, seconds in ((2, 60), (6, 120)):
            script = HERE / "doom_speed.py", "--matches", matches, "--seconds", seconds, "--seed", self._seed
            found = json.loads(run(ARENA[0], *script))
            ours, bare = (found["game_seconds"] / found[name] for name in ("arena_speed", "bare_speed"))
            row("Doom, without its start", f"{matches} matches of {seconds} s", "command", ours, "a bare loop", bare)

    def freedroid(self) -> None:
        with closing(Player(self._folder() / "game", "freedroid", pilot="idle")) as player:
            player.until(lambda: player.seen.dialogue)
            player.say("Who am I")
            a_second = timed(player.adventure.screens.play, 20 * 300) / 300
        for minutes, way in ((2, "Python"), (20, "command")):
            ours = (self._by_call if way == "Python" else self._by_command)(
                game="freedroid", matches=1, seconds=60 * minutes
            )
            row(
                "FreedroidRPG",
                f"{minutes} game minutes",
                way,
                ours,
                "the engine, idle in its first room",
                60 * minutes * a_second,
            )

    @cached_property
    def _played(self) -> Path:
        options = {"matches": 4, "seconds": 60, "seed": self._seed, "red": "rules,gate=off"}
        return arena.collect_samples(out=self._folder(), **options).path

    def eye(self) -> None:
        for folder in (self._played / "matches" / "0001", self._played):
            pictures, out = list(folder.rglob("samples/*.png")), self._folder() / "eye.json"
            size, baseline = f"{len(pictures):,} samples", "decoding their pictures"
            decoding = timed(lambda pictures=pictures: [Image.open(path).load() for path in pictures])
            row(
                "Learning an eye",
                size,
                "command",
                timed(run, *ARENA, "eye", "learn", folder, "-o", out),
                baseline,
                decoding,
            )
            row("Learning an eye", size, "Python", timed(learn_eye, folder), baseline, decoding)
            calls = [("onboard", {"folder": str(folder), "out": str(out), "wait": 0}), ("job", {"job": 1, "wait": 250})]
            row("Learning an eye", size, "MCP", sum(anyio.run(_time_tools, calls)), baseline, decoding)
        Image.effect_noise((640, 400), 60).convert("RGB").save(frame := self._folder() / "frame.png")
        eye, decoding = (
            Eye.load(str(find_game("bzflag").eye)),
            min(timed(lambda: Image.open(frame).load()) for _ in range(5)),
        )
        for count in (1, 31):
            claims = [{"id": n, "kind": "red tank", "distance": 40 + 9 * n, "bearing": n - 15} for n in range(count)]
            (listed := frame.with_name("claims.json")).write_text(json.dumps(claims))
            asked = [Claim(**claim) for claim in claims]
            times = {
                "command": timed(run, *ARENA, "eye", "judge", frame, listed),
                "Python": min(timed(eye.judge_picture, frame, asked) for _ in range(5)),
                "MCP": min(anyio.run(_time_tools, [("judge", {"picture": str(frame), "claims": claims})] * 5)),
            }
            for way, ours in times.items():
                row("Judging a picture", f"{count} claim{'s' * (count > 1)}", way, ours, "decoding it", decoding)

    def results(self) -> None:
        for count in (4, 56):
            repeat_run(arena.load(self._played), count, folder := self._folder())
            size, baseline, out = (
                f"{count} matches of 60 s",
                "unpacking the black boxes",
                self._folder() / "out.parquet",
            )
            unpacking = timed(lambda folder=folder: [_unpack(path) for path in folder.glob("matches/*/*.zst")])
            row("Report", size, "command", timed(run, *ARENA, "report", folder), baseline, unpacking)
            row("Report", size, "Python", timed(arena.write_report, folder), baseline, unpacking)
            export = *ARENA, "export", folder, "--table", "verdicts", "-o", out
            row("Export of verdicts", size, "command", timed(run, *export), baseline, unpacking)
            row(
                "Export of verdicts",
                size,
                "Python",
                timed(arena.export_table, folder, "verdicts", out),
                baseline,
                unpacking,
            )

    def books(self) -> None:
        dice, sentences = random.Random(self._seed), [card.text for card in walkthrough().cards]
        for pages in (10, 120):
            pdf = FPDF()
            pdf.set_font("helvetica", size=10)
            for _ in range(pages):
                pdf.add_page()
                pdf.multi_cell(0, 5, " ".join(dice.choices(sentences, k=80))[:4200])
            pdf.output(str(path := self._folder() / "guide.pdf"))
            size, baseline = f"{pages} pages of PDF", "extracting its text"
            reading = timed(
                lambda path=path: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]
            )
            command = *ARENA, "book", "compile", path, "-o", path.with_suffix(".book")
            row("Compiling a book", size, "command", timed(run, *command), baseline, reading)
            row("Compiling a book", size, "Python", timed(open_books, path), baseline, reading)


def _processor_seconds() -> Counter[str]:
    spent = Counter[str]()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            title = " ".join(process.cmdline()[:1])
            role = next((role for mark, role in ROLES.items() if mark in title), "Ray and the coordinator")
            spent[role] += sum(process.cpu_times()[:2])
    return spent


def _span(moments: list[tuple[float, float]]) -> tuple[float, float]:
    """When a match's first and last ticks were played, from the times at which its progress was seen to move."""
    moves = list({share: (at, share) for at, share in reversed(moments)}.values())[::-1]
    (first_at, first), (last_at, last) = moves[0], moves[-1]
    pace = (last_at - first_at) / (last - first)
    return first_at - first * pace, last_at + (1 - last) * pace


def _unpack(path: Path) -> int:
    with zstandard.ZstdDecompressor().stream_reader(path.open("rb"), read_across_frames=True) as stream:
        return sum(1 for _ in msgpack.Unpacker(stream, strict_map_key=False))


async def _time_tools(calls: list[tuple[str, dict[str, Any]]]) -> list[float]:
    """In a server that is already running."""
    times = []
    async with Client(StdioServerParameters(command=ARENA[0], args=[*ARENA[1:], "eye", "mcp"])) as client:
        for tool, arguments in calls:
            started = time.perf_counter()
            result = await client.call_tool(f"eye_{tool}", arguments)
            times.append(time.perf_counter() - started)
            assert not result.is_error, result.content
    return times


def main() -> None:
    parts = [name for name in vars(Bench) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seed", type=int, default=1000)
    asked = parser.parse_args()
    print("| Feature | Input | Through | Time | Baseline | Its time | Ratio |\n|---|---|---|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), asked.seed)
        for part in asked.parts:
            getattr(bench, part)()
    print("", *bench.notes, sep="\n")


if __name__ == "__main__":
    main()
