"""The peers that are Python packages. Reads one job as JSON, and prints its time as JSON."""

import ctypes
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

SUBSTEPS = 4
TIMED_STEPS = 30

# About the stiffest spring that four substeps keep stable in a pile.
STIFFNESS = 1e4


def time_lammps(job: dict[str, Any]) -> tuple[float, str]:
    """Hookean spheres, with the quickest of a few neighbour skins."""
    # The wheel does not find the MPI library that pip installs beside it.
    for library in Path(sys.prefix).glob("lib/libmpi.*12*"):
        ctypes.CDLL(str(library), mode=ctypes.RTLD_GLOBAL)
    from lammps import lammps

    count, (width, height, depth) = len(job["positions"]), job["size"]
    decay = max(-math.log(job["restitution"]), 1e-9)
    damping = 2 * decay / math.hypot(decay, math.pi) * math.sqrt(2 * STIFFNESS)
    contact = f"{STIFFNESS} 0 {damping} 0 0 0"
    engine = lammps(cmdargs=["-log", "none", "-screen", "none"])
    engine.commands_string(f"""
        atom_style sphere
        atom_modify map yes
        boundary f f f
        comm_modify vel yes
        region box block -1 {width + 1} -1 {height + 1} -1 {depth + 1}
        create_box 1 box
    """)
    positions, velocities = (np.ravel(job[key]).tolist() for key in ("positions", "velocities"))
    engine.create_atoms(count, list(range(1, count + 1)), [1] * count, positions, velocities)
    engine.commands_string(f"""
        set group all diameter 1 density {6 / math.pi}
        pair_style gran/hooke {contact}
        pair_coeff * *
        neigh_modify every 1 delay 0 check yes
        timestep {1 / 60 / SUBSTEPS}
        fix move all nve
        fix weight all gravity {job["gravity"]} vector 0 -1 0
        fix x all wall/gran hooke {contact} xplane 0 {width}
        fix y all wall/gran hooke {contact} yplane 0 {height}
        fix z all wall/gran hooke {contact} zplane 0 {depth}
        {f"fix drag all viscous {job['drag']}" if job["drag"] else ""}
        run {job["warm_up"] * SUBSTEPS}
    """)
    times = {}
    for skin in (0.15, 0.3, 0.6, 1.2):
        engine.commands_list([f"neighbor {skin} bin", "run 0"])
        start = time.perf_counter()
        engine.command(f"run {TIMED_STEPS * SUBSTEPS} pre no post no")
        times[skin] = (time.perf_counter() - start) * 1e3 / TIMED_STEPS
    speed = np.sqrt(np.mean(np.sum(engine.numpy.extract_atom("v")[:count] ** 2, axis=1)))
    skin = min(times, key=times.__getitem__)
    return times[skin], f"skin {skin}, RMS speed {speed:.2f}"


def time_pytreegrav(job: dict[str, Any]) -> tuple[float, str]:
    """With or without quadrupoles, at the widest opening angle that is accurate enough."""
    from pytreegrav import Accel, AccelTarget

    positions = np.array(job["positions"])
    masses = np.full(len(positions), 1 / len(positions))
    # Its kernel is a spline, which matches Plummer's at 2.8 times the length.
    softenings = np.full(len(positions), 2.8 * job["softening"])
    exact = AccelTarget(positions[:1000], positions, masses, softenings[:1000], softenings, method="bruteforce")

    def accelerate(theta: float, quadrupole: bool) -> tuple[float, bool]:
        start = time.perf_counter()
        found = Accel(positions, masses, softenings, theta=theta, quadrupole=quadrupole, method="tree")
        ms = (time.perf_counter() - start) * 1e3
        errors = np.linalg.norm(found[:1000] - exact, axis=1) / np.linalg.norm(exact, axis=1)
        return ms, bool(np.median(errors) <= 0.0015 and np.percentile(errors, 99) <= 0.01)

    results = []
    for quadrupole in (False, True):
        theta = next(step / 20 for step in range(24, 1, -1) if accelerate(step / 20, quadrupole)[1])
        ms = float(np.median([accelerate(theta, quadrupole)[0] for _ in range(3)]))
        results.append((ms, f"opening angle {theta}, {'quadrupoles' if quadrupole else 'monopoles'}"))
    return min(results)


def main() -> None:
    job = json.load(sys.stdin)
    try:
        ms, note = {"lammps": time_lammps, "pytreegrav": time_pytreegrav}[job["peer"]](job)
    except ImportError as error:
        sys.exit(str(error))
    print(json.dumps({"ms": ms, "note": note}))


if __name__ == "__main__":
    main()
