"""A whole program is one jitted function, with its loop inside."""

import functools

import jax
import jax.numpy as jnp

from ..program import PROGRAMS

jax.config.update("jax_enable_x64", True)


def jacobi_2d(start, steps):
    def step(_, u):
        return u.at[1:-1, 1:-1].set(0.2 * (u[1:-1, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
                                           + u[:-2, 1:-1] + u[2:, 1:-1]))
    return jax.lax.fori_loop(0, steps, step, start)


def heat_3d(start, steps):
    def step(_, u):
        centre = u[1:-1, 1:-1, 1:-1]
        return u.at[1:-1, 1:-1, 1:-1].set(
            centre + 0.1 * (u[2:, 1:-1, 1:-1] + u[:-2, 1:-1, 1:-1]
                            + u[1:-1, 2:, 1:-1] + u[1:-1, :-2, 1:-1]
                            + u[1:-1, 1:-1, 2:] + u[1:-1, 1:-1, :-2] - 6 * centre))
    return jax.lax.fori_loop(0, steps, step, start)


def prepared(name, arguments):
    """The call to time. Programs that write nothing are NumPy's own text."""
    rewritten = {"jacobi_2d": jacobi_2d, "heat_3d": heat_3d}
    function = rewritten.get(name, functools.partial(PROGRAMS[name].function, jnp))
    counts = [k for k, argument in enumerate(arguments) if isinstance(argument, int)]
    jitted = jax.jit(function, static_argnums=counts)
    placed = [x if isinstance(x, int) else jax.device_put(x).block_until_ready() for x in arguments]
    return lambda: jitted(*placed).block_until_ready()
