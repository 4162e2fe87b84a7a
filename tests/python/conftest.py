"""Whatever the person who runs the tests has configured must not reach them."""

import os
import tempfile

for name in ("NDX_BACKEND", "NDX_CONFIG", "NDX_BACKEND_PATH", "NDX_PLUGINS"):
    os.environ.pop(name, None)
EMPTY_FOLDER = tempfile.TemporaryDirectory()
os.environ["XDG_CONFIG_HOME"] = EMPTY_FOLDER.name
# SciPy reads it when it is imported.
os.environ["SCIPY_ARRAY_API"] = "1"
