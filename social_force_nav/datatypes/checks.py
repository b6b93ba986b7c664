"""Turn array-like arguments into the exact types that kernels take, or say what is wrong."""

import math
import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Room for UTM coordinates; far beyond it, float64 no longer resolves a step.
MAX_MAGNITUDE = 1e8


def numbers(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """A contiguous float64 copy."""
    try:
        return np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be numbers in a regular array: {error}") from None


def require(name: str, values: NDArray[Any], valid: NDArray[np.bool_], rule: str) -> None:
    """Raise for the first value that is not `valid`."""
    if np.count_nonzero(valid) < valid.size:  # several times quicker than `all` on a few values
        index = tuple(np.argwhere(~valid)[0])
        place = f"{name}[{index[0]}]" if index else name
        raise ValueError(f"{place} is {values[index]}, but must be {rule}")


def finite(name: str, value: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Finite numbers of this shape, in which a leading -1 stands for any count."""
    values = numbers(name, value)
    if shape[:1] == (-1,) and values.size == 0:
        return values.reshape(0, *shape[1:])
    expected = values.shape[:1] + shape[1:] if shape[:1] == (-1,) else shape
    if values.shape != expected or values.ndim != len(shape):
        wanted = str(shape).replace("-1", "n")
        raise ValueError(f"{name} has the shape {values.shape}, but must have {wanted}")
    require(name, values, abs(values) <= MAX_MAGNITUDE, f"finite and within ±{MAX_MAGNITUDE:g}")
    return values


def points(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """An (n, 2) array of finite points; a lone (x, y) counts as one."""
    values = numbers(name, value)
    return finite(name, values[None] if values.shape == (2,) else values, (-1, 2))


def seconds(name: str, value: float) -> float:
    """A finite time, which may count from 1970."""
    time = numbers(name, value)
    if time.ndim or not math.isfinite(time):
        raise ValueError(f"{name} is {value}, but must be a finite number of seconds")
    return float(time)


def instance(name: str, value: object, kind: type, way_out: str) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{name} is {reprlib.repr(value)}, but must be {way_out}")


def generator(seed: int | np.random.Generator | None) -> np.random.Generator:
    """Without a seed, each run differs."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(f"seed is {seed!r}, but must be a whole number from 0 up") from None


def per_person(name: str, value: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """One value for each person, or one for all. NaN is let through."""
    values = numbers(name, value)
    if values.shape == shape[1:]:
        return np.full(shape, values)
    if values.shape != shape and (values.size or shape[0]):
        raise ValueError(f"{name} has the shape {values.shape}, but there are {shape[0]} people")
    return values.reshape(shape)


def labels(name: str, value: ArrayLike, count: int) -> NDArray[np.int64]:
    """A whole number for each person, or one for all."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "i" and value.shape == (count,):
        return value.astype(np.int64)
    values = per_person(name, value, (count,))
    whole = (values == np.round(values)) & (abs(values) <= 2**53)
    require(name, values, whole, "a whole number within ±2^53")
    return values.astype(np.int64)
