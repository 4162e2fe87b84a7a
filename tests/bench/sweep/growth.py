"""Whether time and memory grow no faster than the job needs."""

from .contenders import Case

NOISE_BYTES = 4e6  # threads' stacks, huge pages and vendors' buffers


def complaints(tenth: Case, large: Case) -> list[str]:
    """`large` has ten times the work. It also leaves the caches, but so it does for the peer."""
    assert tenth.peak is not None and large.peak is not None
    found = []
    ours, theirs = (large.seconds[who] / tenth.seconds[who] for who in ("ndx", large.best_peer))
    if ours > 2.5 * max(theirs, 10):
        found.append(f"takes {ours:.0f} times as long, and {large.best_peer} {theirs:.0f} times")
    if large.peak > 15 * max(tenth.peak, NOISE_BYTES):
        found.append(f"needs {large.peak / 1e6:.0f} MB, and {tenth.peak / 1e6:.0f} MB for a tenth")
    n, m = large.row.sizes[large.size]
    if large.row.on_view and large.peak > n * m * 8 * 0.75:
        found.append(f"needs {large.peak / 1e6:.0f} MB, so it seems to expand its view")
    return [f"{large.title}: {text}" for text in found]
