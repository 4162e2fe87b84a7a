"""The list of programs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy


@dataclass
class Program:
    function: Callable[..., Any]  # of an array module, then of arrays and counts; changes none
    make: Callable[..., tuple[Any, ...]]  # its arguments, from a random generator and the sizes
    small: tuple[int, ...]
    large: tuple[int, ...]
    tolerance: float  # of any element, as a share of the result's largest magnitude

    def inputs(self, sizes: tuple[int, ...]) -> tuple[Any, ...]:
        return self.make(numpy.random.default_rng(1), *sizes)


PROGRAMS: dict[str, Program] = {}


def program(make, *, small, large, tolerance):
    def listed(function):
        PROGRAMS[function.__name__] = Program(function, make, small, large, tolerance)
        return function
    return listed


def normal32(random, *shape, scale=1.0):
    return (scale * random.standard_normal(shape)).astype("float32")
