"""fuse and the gradients as decorators. Derivatives are by hand."""

import math
import sys
from collections import namedtuple
from pathlib import Path

import numpy
import pytest

import ndx
from support import assert_same, run_python

sys.path.append(str(Path(__file__).parent.parent / "bench"))
from programs import PROGRAMS  # noqa: E402

X = numpy.array([0.5, -1.0, 2.0])


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_benchmarks_programs_run_unchanged(name):
    program = PROGRAMS[name]
    for wrap, sizes in ((lambda f: f, program.small), (ndx.fuse, program.large)):
        given = program.inputs(sizes)
        wanted = program.function(numpy, *given)
        got = wrap(program.function)(ndx, *(a if type(a) is int else ndx.array(a) for a in given))
        for mine, theirs in zip(*(r if type(r) is tuple else [r] for r in (got, wanted))):
            numpy.testing.assert_allclose(numpy.asarray(mine), theirs, 0, strict=True,
                                          atol=program.tolerance * numpy.abs(theirs).max())


def test_fuse_joins_passes():
    assert "multiply exp add" in run_python("""
import os; os.dup2(1, 2)
import ndx
ndx.fuse(lambda x: ndx.exp(x * 2) + x)(ndx.ones(100_000))""", NDX_PLUGINS="profile")


def test_a_fused_function_is_the_function():
    rate = 1

    @ndx.fuse
    def step(x, *, by):
        """Its own words."""
        x += rate * by
        if x.max() > 4:
            raise KeyError("too far")
        return {"x": x * 2}

    x = ndx.zeros(50_000)
    assert step(x, by=1)["x"].min() == 2 and step.__doc__ == "Its own words."
    rate = 5
    with pytest.raises(KeyError, match="too far"):
        step(x, by=1)
    assert x.min() == 6


def test_a_gradient_has_the_form_of_its_argument():
    Layer = namedtuple("Layer", "w b")

    @ndx.value_and_grad
    def loss(p, x, *, scale):
        return scale * ndx.sum(x @ p["layers"][0].w + p["layers"][0].b) * p["gain"]

    value, found = loss({"layers": [Layer(X, 1.0)], "gain": 3.0}, numpy.eye(3), scale=2)
    assert_same([value, found["layers"][0].w, found["layers"][0].b, found["gain"]],
                [27.0, numpy.full(3, 6.0), 18.0, 9.0])


def test_gradients_nest_and_follow_subscripts_and_lists():
    assert_same(ndx.grad(ndx.grad(ndx.sin))(0.5), -math.sin(0.5))

    def f(x):
        x[0], x[1] = x[1] * x[2], x[0]
        return ndx.asarray([x[0], 1, 3 * x[1]]).sum()
    assert_same(ndx.fuse(ndx.grad(f))(X), numpy.array([3, X[2], X[1]]))
    assert_same(ndx.hessian(lambda x: ndx.sum(x ** 3))(X), numpy.diag(6 * X))
    assert_same(ndx.jacobian(lambda x: (x * x, 2 * x[0]))(X),
                (numpy.diag(2 * X), numpy.array([2.0, 0, 0])))


def test_a_number_stays_one_under_a_gradient():
    def cube(x):
        y = x
        y *= x
        y *= x
        return y
    value, slope = ndx.value_and_grad(cube)(2.0)
    assert {value, slope, ndx.jacobian(cube)(2.0)[()]} == {8, 12}


def test_vjp_and_custom_gradient():
    result, pull = ndx.vjp(lambda x, k: {"a": k * x, "b": x * x}, X, 3)
    assert_same([result["b"], pull({"b": [1.0, 0, 0], "a": X})], [X * X, 3 * X + [1, 0, 0]])
    with pytest.raises(ValueError, match="'a', 'b'"):
        pull({"a": X})
    cube = ndx.custom_gradient(lambda x: numpy.asarray(x) ** 3, lambda g, _, x: 3 * g * x * x)
    assert_same(ndx.grad(lambda x: cube(x).sum())(X), 3 * X * X)


@pytest.mark.parametrize("escape", [
    math.sin, float, complex, numpy.asarray, numpy.from_dlpack, lambda x: numpy.cumsum([x, x])[0],
    lambda x: ndx.linspace(0, x, 2)[1], ndx.NDArray.tobytes])
def test_no_gradient_is_cut_short_unseen(escape):
    with pytest.raises(ValueError, match="gradient"):
        ndx.grad(lambda x: x * escape(x))(1.0)


def test_numbers_may_be_taken_on_purpose():
    assert ndx.grad(lambda x: x * x.item() if x > 0 and f"{x:.0f}" else -x)(3.0) == 3
    assert ndx.grad(lambda x: x * math.exp(ndx.stop_gradient(x)))(0.0) == 1


def test_a_functions_own_exception_passes():
    with pytest.raises(ZeroDivisionError):
        ndx.grad(lambda x: 1 // 0)(1.0)
    with pytest.raises(TypeError, match="int64"):
        ndx.grad(ndx.sin)(1)
    with pytest.raises(TypeError, match="tuple"):
        ndx.grad(lambda x: (x, x))(1.0)
