"""Checks of what callers give."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        # Through its shortest text, or 0.1 would become 0.10000000149.
        return (value.astype(str).astype(float) if value.dtype == np.float32 else value).tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be a value in a scene")


def to_json(value: object) -> str:
    return json.dumps(value, allow_nan=False, default=_plain)


def numbers(given: ArrayLike, name: str, *shapes: tuple[int | None, ...], dtype: Any = np.float64) -> NDArray[Any]:
    """An array in C's order with one of some shapes, in which None is any length."""
    if np.ma.is_masked(given):
        raise ValueError(f"{name} has masked values")
    array = np.asarray(given)
    if array.dtype.kind not in ("iuf" if np.dtype(dtype).kind == "f" or array.size == 0 else "iu"):
        raise TypeError(
            f"{name} must be {'real' if np.dtype(dtype).kind == 'f' else 'whole'} numbers, not {array.dtype}"
        )
    for shape in shapes:
        if len(shape) == array.ndim and all(
            own in (None, length) for own, length in zip(shape, array.shape, strict=True)
        ):
            return np.require(array, dtype, ["C", "A"])
    wanted = " or ".join(str(shape).replace("None", "n") for shape in shapes)
    raise ValueError(f"{name} must have the shape {wanted}, not {array.shape}")


def within(number: float, name: str, least: float, most: float) -> float:
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number
