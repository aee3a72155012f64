"""Neighbours and gravity of plain arrays of points, of the shape (n, 3) or (n, 2) and in any units."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._values import numbers


def _in_space(points: ArrayLike) -> tuple[NDArray[np.float64], int]:
    array = numbers(points, "points", (None, 3), (None, 2))
    return (array if array.shape[1] == 3 else np.pad(array, ((0, 0), (0, 1)))), array.shape[1]


def neighbour_pairs(points: ArrayLike, radius: float, *, threads: int | None = None) -> NDArray[np.int32]:
    """The indices of every two points that are at most `radius` apart, as rows with the lesser first."""
    return _native.pairs(_in_space(points)[0], radius, threads).view(np.int32).reshape(-1, 2)


def count_neighbours(points: ArrayLike, radius: float, *, threads: int | None = None) -> NDArray[np.int32]:
    """How many other points are at most `radius` from each."""
    return _native.counts(_in_space(points)[0], radius, threads).view(np.int32)


def gravity(
    points: ArrayLike,
    masses: ArrayLike | None = None,
    *,
    softening: float = 0.0,
    accuracy: float = 0.001,
    threads: int | None = None,
) -> NDArray[np.float64]:
    """The acceleration of each point by all others, with a gravitational constant of 1.

    Masses are 1 by default. The softening is Plummer's. The median relative error is about `accuracy` or less, and with 0
    every pair is summed.
    """
    array, axes = _in_space(points)
    given = None if masses is None else numbers(masses, "masses", (len(array),))
    return _native.gravity(array, given, softening, accuracy, threads).reshape(-1, 3)[:, :axes]
