"""The sweep's table: every public operation that computes. It needs only the standard library."""

from . import (arrangement, elementwise, everyday, linear_algebra, reductions, routines, sampling,
               signals, sparse)
from .row import Row

ROWS: list[Row] = []
for module in (elementwise, reductions, arrangement, sampling, linear_algebra, routines, sparse,
               signals, everyday):
    for family, rows in module.FAMILIES.items():
        for row in rows:
            row.family = family
            ROWS.append(row)
