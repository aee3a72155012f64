"""Neighbours and gravity, against brute force."""

import glimt
import numpy as np
import pytest

POINTS = np.random.default_rng(3).random((1500, 3))


@pytest.mark.parametrize(
    "points",
    [
        POINTS,
        POINTS[::-2],
        np.asfortranarray(POINTS),
        POINTS.astype(">f4"),
        POINTS[:, :2],
        (POINTS * 9).astype(int) / 10,
        POINTS[:0],
    ],
)
def test_pairs_and_counts(points):
    exact = points.astype(float)
    near = ((exact[:, None] - exact) ** 2).sum(axis=2) <= 0.1 * 0.1
    pairs = glimt.neighbour_pairs(points, 0.1, threads=3)
    assert sorted(pairs.tolist()) == np.argwhere(np.triu(near, 1)).tolist()
    assert np.array_equal(pairs, glimt.neighbour_pairs(points, 0.1, threads=1))
    assert np.array_equal(glimt.count_neighbours(points, 0.1), near.sum(axis=1) - 1)


def test_gravity():
    masses, ways = POINTS[:, 0] * 3, POINTS - POINTS[:, None]
    distances = np.linalg.norm(ways, axis=2) + np.eye(len(POINTS))
    exact = (ways * (masses / distances**3)[:, :, None]).sum(axis=1)
    for accuracy, most in [(1e-3, 1e-3), (0, 1e-5)]:
        errors = np.linalg.norm(glimt.gravity(POINTS, masses, accuracy=accuracy) - exact, axis=1) / np.linalg.norm(
            exact, axis=1
        )
        assert np.median(errors) < most
    assert np.allclose(glimt.gravity([[0, 0], [2, 0]]), [[0.25, 0], [-0.25, 0]])
    assert np.array_equal(glimt.gravity([[1, 2, 3]] * 2), np.zeros((2, 3)))


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: glimt.neighbour_pairs(POINTS.T, 1), ValueError, r"shape \(n, 3\)"),
        (lambda: glimt.neighbour_pairs(POINTS + 0j, 1), TypeError, "complex"),
        (lambda: glimt.neighbour_pairs([["1", "2", "3"]], 1), TypeError, "real numbers"),
        (lambda: glimt.neighbour_pairs([[0, 0, 0], [0, np.nan, 0]], 1), ValueError, "point 1 is NaN"),
        (lambda: glimt.neighbour_pairs(np.ma.masked_less(POINTS, 0.1), 1), ValueError, "masked"),
        (lambda: glimt.count_neighbours(POINTS, np.nan), ValueError, "radius"),
        (lambda: glimt.count_neighbours(POINTS, 1, threads=0), ValueError, "threads"),
        (lambda: glimt.gravity(POINTS, [1, 2]), ValueError, "masses"),
        (lambda: glimt.gravity(POINTS, -POINTS[:, 0]), ValueError, "negative"),
    ],
)
def test_bad_input(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
