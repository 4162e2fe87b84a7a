"""Each expression gives in ndx what it gives in NumPy, and each slip the same exception."""

import re

import numpy
import pytest

import ndx
from support import assert_same

EXPRESSIONS = """
xp.asarray([[1, 2], [3, 4.5]]); xp.asarray([True, 2]); xp.asarray([]); xp.asarray([[], []])
xp.asarray(range(3)); xp.asarray([v, v + 1]); xp.asarray([v[0], 2, v[1]]); xp.asarray([k[0], True])
xp.asarray([2**63, 2**64 - 1]); xp.asarray([2**70, 0.5], "f8")
xp.asarray([1.9, -1.9], dtype=xp.int8)
xp.asarray(1j, dtype="complex64"); xp.array(a, dtype=float); xp.zeros(3, int)
xp.ones((2, 3), "f4", "F"); xp.full(2, 7); xp.full((2, 4), v); xp.full_like(k, 2.5); xp.eye(2, 3, 1)
xp.identity(2); xp.arange(4); xp.arange(1, 2, 0.25); xp.arange(k[1]); xp.linspace(0, 1j, 3)
xp.linspace(0, 1, 4, False); xp.float32(1.5); xp.logspace(0, 2, 3); xp.geomspace(1, 8, 4); a + v
1 - a; a * [1, 2, 3, 4]; k / 2; k // -2; k % 3; 2 ** k; divmod(k, 3); -k; +a; abs(z); ~k; k << 2
64 >> k; (k & 1) | (k ^ 3); a @ v; v @ v; a < v; 1 >= k; k == 2**70; a + 2**70; k / 2**70
k.astype("f4") * 2.5; 3 in k; a[1]; a[-1, 2]; a[::-1, None, 1:]; a[..., 0]; a[a > 0]; a[[0, 2], 1:]
a[[0, 2], [1, 3]]; v[[]]; v[True]; v[k[0]]; a[1:2**70]; v[k[0]:]; a[xp.ix_([0, 1], [1, 2])]; [*a]
[*reversed(v)]; len(a); a.tolist(); z.tolist(); a.tobytes("F"); a.T; a.mT; z.real; z.imag
a.reshape(2, 6); a.reshape((6, -1), order="F"); a.transpose(1, 0); a.ravel("F"); a.flatten()
a.nbytes; float(v[0]); int(v[0] * 9); complex(z[0]); round(v[0] * 9); f"{v[0]:.3f}"; hash(k[1])
xp.reshape(a, 12); xp.transpose(a); xp.squeeze(a[:1]); xp.expand_dims(v, (0, 2))
xp.swapaxes(a, 0, 1); xp.moveaxis(a, 0, -1); xp.flip(a, 0); xp.rot90(a, 3); xp.diagonal(a, 1)
xp.broadcast_to(v, (2, 4)); xp.broadcast_arrays(a, v); xp.broadcast_shapes((3, 1), 4, ())
xp.atleast_2d(v[0]); xp.shape([[1]]); xp.lib.stride_tricks.sliding_window_view(v, 2)
xp.concatenate([a, a], 1); xp.concat([a, v], axis=None); xp.stack([v, v], 1); xp.hstack([v, v])
xp.vstack([a, v]); xp.column_stack([v, v]); xp.unstack(a, axis=1); xp.split(v, 2)
xp.split(v, [1, 3]); xp.array_split(v, 3); xp.repeat(a, 2); a.repeat([1, 0, 2], 0)
xp.tile(v, (2, 2)); xp.roll(a, 5); xp.roll(a, (1, 2), (0, 1)); xp.pad(a, 1)
xp.pad(a, ((0, 1), (2, 0)), "reflect"); xp.pad(v, (1, 2), constant_values=7); xp.diag(v, 1)
xp.tril(a); xp.triu(a, 1); xp.meshgrid(v, k, indexing="ij"); xp.take(a, [1, 5]); a.take([1], 1)
xp.take_along_axis(a, xp.argsort(a), 1); xp.where(a > 0); xp.where(a > 0, a, 0); xp.argwhere(a > 0)
xp.flatnonzero(k); xp.unravel_index([5, 7], (3, 4)); xp.clip(a, 0, None); a.clip(max=v); xp.clip(k)
a.round(1); z.conj(); xp.isclose(a, v); xp.allclose(a, a + 1e-9); xp.array_equal(a, a); xp.sqrt(2)
a.sum(); a.sum(0, keepdims=True); xp.sum(k, dtype=xp.int8); xp.prod(a, (0, 1)); k.mean()
a.var(1, ddof=1); xp.std(a, correction=0.5); a.min(0); a.argmax(1); a.argmin(); k.all(); k.any()
xp.count_nonzero(k > 1, axis=0); xp.median(a, 1); xp.nanmean(n); xp.nanstd(n); xp.nanmax(n)
xp.nansum(n); xp.nancumsum(n); xp.ptp(a, 0); xp.average(a, 1, v * v); xp.average(k); a.cumsum()
xp.cumprod(k, 0, float); xp.diff(a, 2); xp.diff(k, prepend=0)
xp.cumulative_sum(k, include_initial=True); xp.sort(a, None); xp.argsort(k, kind="stable")
xp.lexsort([k, k % 2]); xp.searchsorted(k, 2, "right", xp.argsort(k)); xp.digitize(v, [0, 1])
xp.isin(k, [1, 3], invert=True); xp.unique(n); xp.unique(n, True, True, True)
xp.unique(k, return_counts=True); xp.union1d(k, [9]); xp.setdiff1d(k, [1])
xp.quantile(a, [0.2, 0.7], 1); xp.percentile(v, 30, method="lower"); xp.nanpercentile(n, 50)
xp.histogram(a, 3); xp.histogram(v, [-3.0, 0, 3], weights=v); xp.histogram(a, 2, (0, 1), True)
xp.bincount(k, minlength=9); xp.histogram2d(v, v, (2, 3), density=True)
xp.histogram2d(v, v, [-3.0, 0, 3], weights=v); xp.interp(v, [0, 1], [2, 4]); xp.gradient(v)
xp.gradient(v, 0.5); xp.gradient(v, [0, 1, 3, 4]); xp.trapezoid(a, dx=2, axis=0); xp.unwrap(9 * v)
xp.polyfit(v, v * v, 1); xp.polyval(k, v); xp.polyder(v); xp.vander(v); xp.sinc(v)
xp.heaviside(v, 0.5); xp.cov(a); xp.cov(v, -v, bias=True); xp.corrcoef(a, rowvar=False); a.dot(v)
xp.inner(a, v); xp.vdot(z, z); xp.kron(v, k); xp.outer(v, k); xp.vecdot(a, v)
xp.cross(a[:, 0], a[:, 1]); xp.tensordot(a, a); xp.tensordot(a, a, (0, 0))
xp.einsum("ij,j->i", a, v); a.trace(1); xp.convolve(v, k); xp.correlate(k, k, "full"); xp.hanning(5)
xp.kaiser(4, 2); xp.linalg.solve(s, a); xp.linalg.inv(s); xp.linalg.det(s); xp.linalg.slogdet(s)
xp.linalg.cholesky(s, upper=True); xp.linalg.lstsq(a.T, v); xp.linalg.lstsq(a.T, a.T[:, :2] ** 2)
xp.linalg.lstsq(a, v[:3]); xp.linalg.pinv(a, 0.5); xp.linalg.matrix_rank(a, 1.0)
xp.linalg.matrix_power(s, -2); abs(xp.linalg.qr(a, "r")); xp.linalg.qr(a.T).Q.shape
xp.linalg.svd(a).Vh.shape; xp.linalg.svd(a, compute_uv=False); xp.linalg.eigh(s).eigenvalues
xp.linalg.norm(a); xp.linalg.eigvalsh(xp.triu(s), "U"); xp.linalg.norm(a, 1, 0)
xp.linalg.vector_norm(a, ord=xp.inf); xp.linalg.cond(s); xp.linalg.matrix_norm(a, ord="nuc")
xp.linalg.trace(s); xp.linalg.diagonal(a, offset=1); xp.fft.fft(z, 5, norm="ortho")
xp.fft.irfft(xp.fft.rfft(a, axis=0), 3, 0); xp.fft.fft2(a); xp.fft.rfftn(a, (2, 6), (0, 1))
xp.fft.hfft(z); xp.fft.fftfreq(5, 2); xp.fft.fftshift(a, 1); str(xp.result_type(k, 1.0))
str(xp.result_type("i1", xp.uint8, 1)); xp.can_cast(xp.int8, xp.uint8)
xp.isdtype(a.dtype, ("bool", "real floating")); xp.finfo(xp.float32).eps; xp.iinfo(xp.uint64).max
str(a); str(z[0]); a.dtype == float; a.dtype.kind
[0] * k.max(); k[1] * (1, 2); k[1] * [1.5]; v != None; xp.logspace(0, 2, 4, False, 3); xp.size(a, 1)
xp.isin(k, [1], True); xp.median(a, 1, None, True); xp.gradient(a, 0.5, 2); xp.gradient(a, axis=1)
xp.append(a, v); xp.ascontiguousarray(a.T); xp.fliplr(a); xp.flipud(a); xp.copy(a.T).T.tobytes()
hash(k[1].copy()); hash(k[1].astype(float)); hash(k[1].real); xp.zeros(1, "f")
"""

STATEMENTS = [
    "t = v.sum(); u = xp.atleast_1d(t); u *= 2; w = t.reshape(1); w += 1; v[0] = t",
    "t = v.sum(); u = xp.asarray(t); u += 1; w = t[None]; w += 1; v[0] = t",
    "z.real *= 2; z.imag = 1; v[:] = z.real + z.imag",
    "v[0], v[1] = v[1], v[0]", "t = v[0]; t += 1", "t = v[0, ...]; t += 1", "r = a[k[0]]; r *= 2",
    "t = k.sum(); u = t; t /= 2; k[0] = u", "t = xp.zeros(()); u = t; t += 1; v[0] = u",
    "a[1:] += a[:-1]", "a[a > 0] = 0", "a[[0, 0]] += 1", "k[:] = [1.9, 2, 3, 4, 5]", "k **= 2",
    "k[1:] = k[:-1]", "s @= s", "a.sort(0)", "a.fill(2)", "xp.add(a, v, out=a)", "xp.exp(v, v)",
    "xp.sum(a, 0, out=v)", "xp.cumsum(v, out=v)", "xp.matmul(s, a, out=a)", "xp.put(a, [1, 7], 0)",
    "xp.put_along_axis(a, k[:3, None], 9, 1)", "t = a + 1; u = t * 2; a[...] = t",
    "t = xp.ones(9000); u = (t + 1) * 2 - t[:]; v[0] = t.sum() + u.sum()",
    "t = xp.ones(9000); u = xp.asarray(t) + 1; w = t.reshape(-1) + 1; v[0] = t.sum()",
]

SLIPS = """
a + k; a[3]; a[0, 0, 0]; a[1.5]; a["x"]; a[v]; a[k > 1]; a[[0, 1], [0, 1, 2]]; a[2**70]; a[::0]
a[0.5:]; a + "x"; a + None; a < None; bool(a); float(a); int(n[1]); int(xp.asarray(xp.inf))
range(v[0]); len(v[0]); iter(xp.zeros(())); hash(a); a.item(); a.sum(2); a.sum("x"); a & a
a.reshape(5); xp.zeros(-1); xp.zeros(2, 3); xp.zeros(2.5); xp.zeros(2, "text"); xp.zeros(2**59)
xp.asarray([[1], [1, 2]]); xp.asarray([1, [2]]); xp.asarray([300], dtype=xp.uint8); k + 2**70
xp.asarray([1], copy=False); xp.asarray(a, dtype=int, copy=False); k.astype("u1") + 300; k ** -1
k.__iadd__(0.5); xp.broadcast_to(v, (2, 4)).fill(0); a.__setitem__(k > 1, 0); xp.max(v[:0])
a.__setitem__([0, 1], k); xp.reshape(a.T, 12, copy=False); xp.zeros(2, device="openblas")
xp.fft.fft(v, norm="x"); xp.concat([]); xp.sin(); xp.sin(a, colour=1); xp.linalg.inv(0 * s)
xp.add(a, v, out=[0]); xp.average(v, weights=0 * v); xp.isdtype(a.dtype, "x"); pow(k, 2, 3)
"""


def listed(text):
    return re.split("; |\n", text.strip())


def namespace(xp):
    random = numpy.random.default_rng(1)
    a = random.standard_normal((3, 4))
    arrays = {"a": a, "v": random.standard_normal(4), "k": numpy.array([1, 3, 0, 3, 2]),
              "z": a[0] + 1j * a[1], "s": a @ a.T + numpy.eye(3),
              "n": numpy.array([2, numpy.nan, 1, numpy.nan, 2])}
    return {"xp": xp} | {name: xp.array(values) for name, values in arrays.items()}


@pytest.mark.parametrize("source", listed(EXPRESSIONS))
def test_expression(source):
    assert_same(eval(source, namespace(ndx)), eval(source, namespace(numpy)))


@pytest.mark.parametrize("source", STATEMENTS)
def test_statement(source):
    mine, theirs = namespace(ndx), namespace(numpy)
    exec(source, mine)
    exec(source, theirs)
    assert_same([mine[name] for name in "avks"], [theirs[name] for name in "avks"])


@pytest.mark.parametrize("source", listed(SLIPS))
def test_slip(source):
    with pytest.raises(Exception) as theirs:
        eval(source, namespace(numpy))
    builtin = next(each for each in theirs.type.__mro__ if each.__module__ == "builtins")
    with pytest.raises(builtin):
        eval(source, namespace(ndx))


UFUNCS = [name for name in dir(ndx) if isinstance(getattr(numpy, name, None), numpy.ufunc)
          and getattr(numpy, name).signature is None]


@pytest.mark.parametrize("name", UFUNCS)
def test_elementwise_function_is_bound_to_its_own_name(name):
    ufunc = getattr(numpy, name)
    if any(types.startswith("d") for types in ufunc.types):
        operands = numpy.array([[0.3, -0.6, 1.7, 0, numpy.nan, numpy.inf], [0.7, 2, -1.2, 0, 1, 3]])
    else:
        operands = numpy.array([[5, -6, 0], [3, 1, 2]])
    with numpy.errstate(all="ignore"):
        assert_same(getattr(ndx, name)(*operands[:ufunc.nin]), ufunc(*operands[:ufunc.nin]))
