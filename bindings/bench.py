"""Times the installed packages beside Rust, SciPy and pytreegrav. `./dev bindings` runs it."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import glimt
import numpy as np
from python_peers import time_pytreegrav
from scipy.spatial import cKDTree

ROUNDS = 9

PYTHON = """import glimt, sys, time
scene = glimt.Scene(sys.argv[1], threads=1)
scene.step(600)
start = time.perf_counter()
for _ in range(1000):
    scene.step()
print(time.perf_counter() - start)"""

WASM = """import { Scene, init } from "glimt"; import fs from "fs"; await init();
const scene = new Scene(fs.readFileSync(process.argv[1]));
for (let step = 0; step < 600; step++) scene.step();
const start = performance.now();
for (let step = 0; step < 1000; step++) scene.step();
console.log((performance.now() - start) / 1000);"""


def fountain(count: int) -> str:
    emitter = {"type": "spheric", "flow": count / 2, "speed": [4, 6], "angles": [0, 30]}
    floor = {"type": "obstacle", "zone": {"type": "plane", "position": [0, -0.01, 0]}, "restitution": 0.6}
    modifiers = [{"type": "gravity"}, {"type": "friction", "rate": 0.2}, floor]
    looks = {"color": {"from": "#ffc864", "to": "#ff280000"}, "scale": {"from": 1, "to": 0.2}}
    group = {"capacity": 2 * count, "lifetime": [1, 3], "emitters": [emitter], "modifiers": modifiers} | looks
    return json.dumps({"groups": [group]})


def steps(rust: str, c: str) -> None:
    """Each call is one step. The runs take turns, so that all meet the same noise."""
    runs = {
        "Rust": ([rust], ""),
        "C": ([c], ""),
        "Python": ([sys.executable, "-c", PYTHON], ""),
        "Rust, baseline": ([rust], "baseline"),
        "wasm": (["node", "--input-type=module", "-e", WASM], ""),
    }
    for count in (100_000, 1000):
        Path("fountain.jsonc").write_text(fountain(count))
        times: dict[str, list[float]] = {name: [] for name in runs}
        for _ in range(ROUNDS):
            for name, (command, simd) in runs.items():
                said = subprocess.check_output([*command, "fountain.jsonc"], env=os.environ | {"GLIMT_SIMD": simd})
                times[name].append(float(said))
        for name, own in times.items():
            base = "Rust, baseline" if name == "wasm" else "Rust"
            ratio = statistics.median(a / b for a, b in zip(own, times[base], strict=True))
            print(f"step of {count}, {name}: {statistics.median(own):.4f} ms, {ratio:.3f} times {base}")


def median_ms(work: Callable[[], object], rounds: int = ROUNDS) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times)


def compare(what: str, own: Callable[[int | None], object], peer: str, peer_ms: float) -> None:
    one, every = (median_ms(lambda: own(1)), median_ms(lambda: own(None)))
    print(
        f"{what}: {one:.2f} ms on one thread, {every:.2f} on all; {peer} {peer_ms:.1f} ms; {peer_ms / one:.1f}x and {peer_ms / every:.1f}x"
    )


def neighbours(count: int) -> None:
    points, radius = np.random.default_rng(1).random((count, 3)), 0.0422 * (1e5 / count) ** (1 / 3)
    pairs = median_ms(lambda: cKDTree(points).query_pairs(radius, output_type="ndarray"), 3)
    compare(
        f"pairs of {count}", lambda threads: glimt.neighbour_pairs(points, radius, threads=threads), "cKDTree", pairs
    )
    counts = median_ms(lambda: cKDTree(points).query_ball_point(points, radius, return_length=True), 3)
    compare(
        f"counts of {count}", lambda threads: glimt.count_neighbours(points, radius, threads=threads), "cKDTree", counts
    )


def gravity(count: int, softening: float = 0.01) -> None:
    """A Plummer sphere, at the widest accuracy that is within the errors that the peer is held to."""
    random = np.random.default_rng(1)
    ways, radii = random.normal(size=(count, 3)), (random.uniform(0, 0.99, count) ** (-2 / 3) - 1) ** -0.5
    points, masses = ways * (radii / np.linalg.norm(ways, axis=1))[:, None], np.full(count, 1 / count)
    offsets = (points - point for point in points[:1000])
    exact = np.array([(masses * ((way**2).sum(axis=1) + softening**2) ** -1.5) @ way for way in offsets])

    def pull(accuracy: float, threads: int | None = None) -> np.typing.NDArray[np.float64]:
        return glimt.gravity(points, masses, softening=softening, accuracy=accuracy, threads=threads)

    def errors(accuracy: float) -> list[float]:
        each = np.linalg.norm(pull(accuracy)[:1000] - exact, axis=1) / np.linalg.norm(exact, axis=1)
        return [float(error) for error in np.percentile(each, [50, 99])]

    accuracy = next(own for own in (0.004, 0.003, 0.002, 0.001) if errors(own)[0] <= 0.0015 and errors(own)[1] <= 0.01)
    peer_ms, how = time_pytreegrav({"positions": points, "softening": softening})
    what = f"gravity of {count} at {accuracy}, with errors of {errors(accuracy)[0]:.2%} and {errors(accuracy)[1]:.2%}"
    compare(what, lambda threads: pull(accuracy, threads), f"pytreegrav ({how})", peer_ms)


if __name__ == "__main__":
    wanted = sys.argv[3:] or ["steps", "neighbours", "gravity"]
    if "steps" in wanted:
        steps(sys.argv[1], sys.argv[2])
    for size in (100_000, 2000, 1_000_000) if "neighbours" in wanted else ():
        neighbours(size)
    for size in (100_000, 2000) if "gravity" in wanted else ():
        gravity(size)
