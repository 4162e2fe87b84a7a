"""Constants, and other names for what _core has."""

import math as _math

from . import _core

e = _math.e
inf = _math.inf
nan = _math.nan
pi = _math.pi
newaxis = None

# The array API standard's
acos = _core.arccos
acosh = _core.arccosh
asin = _core.arcsin
asinh = _core.arcsinh
atan = _core.arctan
atan2 = _core.arctan2
atanh = _core.arctanh
bitwise_invert = _core.invert
bitwise_left_shift = _core.left_shift
bitwise_right_shift = _core.right_shift
bool = _core.bool_
pow = _core.power

# NumPy's
absolute = _core.abs
amax = _core.max
amin = _core.min
around = _core.round
asanyarray = _core.asarray
concatenate = _core.concat
conjugate = _core.conj
degrees = _core.rad2deg
double = _core.float64
intp = _core.int64
mod = _core.remainder
ndarray = _core.NDArray
radians = _core.deg2rad
transpose = _core.permute_dims
true_divide = _core.divide

# Those of ndx in C++
all_of = _core.all
any_of = _core.any
nanstddev = _core.nanstd
stddev = _core.std
