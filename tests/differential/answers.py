"""What a case is, and how near an answer must be."""
from dataclasses import dataclass
from typing import Any, Callable, Optional

import numpy as np

from samples import Array


@dataclass
class Near:
    """An answer from which each element may lie `bound` away. A zero may have either sign."""
    value: Array
    bound: Any = 0.0


@dataclass
class Case:
    """A call, the function that answers it, and the output of its out form."""
    name: str
    arguments: list[Any]
    answer: Callable[..., Any]
    out: Optional[Array] = None


def wide(x: Any) -> Array:
    return np.asarray(x).astype(np.clongdouble if np.iscomplexobj(x) else np.longdouble)


def rounded(exact: Any, dtype: Any, ulps: float, scale: Any = None) -> Near:
    """Rule: within some units in the last place, of the answer or of the terms that make it."""
    value = np.asarray(exact).astype(dtype)
    info = np.finfo(dtype)
    size = np.abs(wide(exact)) if scale is None else scale
    return Near(value, np.nan_to_num(ulps * (size * info.eps + info.smallest_subnormal),
                                     nan=0, posinf=0))


def real_formula(x: Array, formula: Callable[[Array], Any], scale: Any = None) -> Near:
    """For the functions that NumPy lacks, which take its dtypes of cbrt."""
    exact = formula(wide(x))
    return rounded(exact, np.cbrt(x).dtype, 4, scale and scale(exact))
