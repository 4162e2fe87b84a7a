"""N-dimensional arrays with NumPy's meanings, and backends that are chosen at run time.

The package follows the array API standard, with its linalg and fft extensions.
"""

from . import _core, _protocols
from . import fft as fft  # noqa: F401
from . import lib as lib  # noqa: F401
from . import linalg as linalg  # noqa: F401
from . import nn as nn  # noqa: F401
from . import sparse as sparse  # noqa: F401
from . import typing as typing  # noqa: F401
from ._aliases import *  # noqa: F401, F403
from ._core import *  # noqa: F401, F403
from ._inspection import __array_namespace_info__ as __array_namespace_info__  # noqa: F401
from ._inspection import isdtype as isdtype  # noqa: F401
from ._inspection import result_type as result_type  # noqa: F401
from ._protocols import _restore as _restore  # noqa: F401
from ._spellings import *  # noqa: F401, F403
from ._transforms import *  # noqa: F401, F403

__array_api_version__ = "2025.12"
__version__ = _core.version()

_protocols.install()
