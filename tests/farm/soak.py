"""Drives a server of its own with good, bad, huge and abandoned requests, and fails on anything that goes wrong.

FACEWARP_TEST_BINARY names the binary.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import repeat
from pathlib import Path
from statistics import mean, median

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's threads would spin on the cores that the server needs

from soaking import good, trouble, watch  # noqa: E402, I001
from soaking.caller import IDLE_TIMEOUT, PATIENCE, Caller  # noqa: E402
from soaking.scene import MIB, Scene  # noqa: E402
from conftest import BINARY, SANITIZER_REPORT, Server  # noqa: E402

Kind = Callable[[Caller, Scene], None]
WEIGHTS = good.WEIGHTS | trouble.WEIGHTS
GIANT_PAUSE = 5  # seconds between a giant's requests
RETURN_SECONDS = 60  # for abandoned work to end
LEVEL_NEEDS_SECONDS = 120  # in a shorter run the caches are still filling


class Load:
    def __init__(self, server: Server, options: argparse.Namespace) -> None:
        self.scene = Scene(server, options.memory)
        self.callers = [Caller(server.port, (options.seed, number)) for number in range(options.connections)]
        self.seconds: dict[str, list[float]] = defaultdict(list)  # of each request that went as it should
        self.failures: list[str] = []

    def kinds_for(self, number: int) -> Iterator[Kind]:
        """Each giant has one client. The others begin with a kind each, so that even a short run has them all."""
        if number < len(good.GIANTS):
            yield from repeat(good.GIANTS[number])
        kinds, total = list(WEIGHTS), sum(WEIGHTS.values())
        yield from kinds[number - len(good.GIANTS) :][:1]
        while True:
            yield kinds[self.callers[number].random.choice(len(kinds), p=[WEIGHTS[kind] / total for kind in kinds])]

    def drive(self, number: int, end: float) -> None:
        caller = self.callers[number]
        caller.end = end
        for kind in self.kinds_for(number):
            caller.kind, start = kind.__name__, time.monotonic()
            try:
                kind(caller, self.scene)
                self.seconds[caller.kind].append(time.monotonic() - start)
            except Exception as error:
                self.failures.append(f"{caller.kind}: {error!r:.500}")
            time.sleep(GIANT_PAUSE if kind in good.GIANTS else 0)
            if self.failures or time.monotonic() > end:
                break
        caller.hang_up()

    def run(self, seconds: float) -> None:
        """Requests that are open when the time is up are seen through."""
        with ThreadPoolExecutor(len(self.callers)) as threads:
            list(threads.map(self.drive, range(len(self.callers)), repeat(time.monotonic() + seconds)))

    def report(self) -> list[str]:
        outcomes = sum((caller.outcomes for caller in self.callers), Counter())
        names = [kind.__name__ for kind in (*good.GIANTS, *WEIGHTS)]
        print(f"{'kind':22} {'done':>6} {'median':>7} {'worst':>7}  outcomes")
        for name in names:
            times = self.seconds[name] or [0]
            counts = ", ".join(f"{what}: {count}" for (kind, what), count in sorted(outcomes.items()) if kind == name)
            print(f"{name:22} {len(self.seconds[name]):6} {median(times):6.2f}s {max(times):6.2f}s  {counts}")
        totals = sum((Counter({what: count}) for (_, what), count in outcomes.items()), Counter())
        print(f"{totals.total()} requests:", ", ".join(f"{what}: {count}" for what, count in sorted(totals.items())))
        return self.failures[:20] or [f"{name} never succeeded" for name in names if not self.seconds[name]]


def report_resources(samples: list[watch.Sample], options: argparse.Namespace) -> Iterator[str]:
    fifths = defaultdict(list)
    for sample in samples:
        fifths[int(5 * (sample.time - samples[0].time) / options.seconds)].append(sample.resident)
    levels = [mean(fifths[fifth] or [0]) for fifth in range(5)]
    peak, health = samples[-1].peak_resident, [sample.health_seconds for sample in samples]
    print(f"resident MiB: mean by fifth {' '.join(f'{level / MIB:.0f}' for level in levels)}, peak {peak / MIB:.0f}")
    print(f"/healthz: {len(health)} answers, median {1e3 * median(health):.1f} ms, worst {1e3 * max(health):.0f} ms")
    print(f"at most {max(s.threads for s in samples)} threads and {max(s.files for s in samples)} open files")
    cores = (samples[-1].cpu_seconds - samples[0].cpu_seconds) / (samples[-1].time - samples[0].time)
    print(f"the server had {cores:.2f} cores on average")
    if b"__asan_init" in Path(BINARY).read_bytes():
        print("resident memory is not judged, since AddressSanitizer holds on to what is freed")
        return
    # The budget leaves out the program, its threads' scratch space and each connection's buffers.
    allowed = 1.15 * options.memory + 48 * MIB + options.connections * MIB / 2
    if peak > allowed:
        yield f"resident memory rose past {allowed / MIB:.0f} MiB"
    if peak < options.memory / 2:
        yield "the load never came near the budget"
    if options.seconds >= LEVEL_NEEDS_SECONDS and levels[4] > max(levels[1:3]) + options.memory / 10:
        yield "resident memory is not level"


def check_return(server: Server, before: watch.Sample) -> Iterator[str]:
    deadline = time.monotonic() + RETURN_SECONDS
    while True:
        now = watch.sample(server.url, server.process.pid)
        kept = {"open files": now.files - before.files, "threads": now.threads - before.threads}
        kept["bytes of the budget"] = watch.budget_outside_caches(server)
        if max(kept.values()) <= 0 or time.monotonic() > deadline:
            break
        time.sleep(0.2)
    print(f"idle again: {now.resident / MIB:.0f} MiB resident, {now.files} open files")
    yield from (f"the idle server keeps {count} more {what}" for what, count in kept.items() if count > 0)


def soak(server: Server, options: argparse.Namespace) -> Iterator[str]:
    """Prints the summary, and gives what went wrong."""
    before = watch.sample(server.url, server.process.pid)
    load = Load(server, options)
    with multiprocessing.Manager() as manager, ProcessPoolExecutor(1) as watcher:
        end = manager.Event()
        samples = watcher.submit(watch.sample_until, server.url, server.process.pid, end)
        try:
            load.run(options.seconds)
        finally:
            end.set()
    yield from load.report()
    if samples.exception():
        yield f"/healthz: {samples.exception()!r}"
    else:
        yield from report_resources(samples.result(), options)
        yield from check_return(server, before)
    server.process.terminate()
    if server.process.wait(PATIENCE) != 0 or SANITIZER_REPORT.search(server.log()):
        yield f"the server ended with status {server.process.returncode}:\n{server.log()[-4000:]}"


def size(text: str) -> int:
    return int(text[:-1]) << {"M": 20, "G": 30}[text[-1].upper()] if text[-1] in "MGmg" else int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--seconds", type=int, default=600, help="how long new requests are begun")
    parser.add_argument("--connections", type=int, default=200, help="clients at once")
    parser.add_argument("--memory", type=size, default="1G", help="the server's budget, from 256M to 8G")
    parser.add_argument("--seed", type=int, default=1, help="decides each client's requests")
    options = parser.parse_args()
    kind_count = len(WEIGHTS) + len(good.GIANTS)
    if options.connections < kind_count or options.seconds < 1 or not size("256M") <= options.memory <= size("8G"):
        parser.error(f"a soak needs {kind_count} connections, a second, and 256M to 8G of memory")
    flags = {"memory": options.memory, "max-body": options.memory, "max-landmarks": 40000, "idle-timeout": IDLE_TIMEOUT}
    with tempfile.TemporaryDirectory(prefix="facewarp-soak-") as folder:
        server = Server(Path(folder), [f"--{name}={value}" for name, value in flags.items()])
        try:
            failures = list(soak(server, options))
        finally:
            server.process.kill()
    print("\n".join(f"FAILED {failure}" for failure in failures) or "passed")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
