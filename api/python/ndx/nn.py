"""The layers of neural networks, with the layouts and meanings of torch.nn.functional."""

from ._core._nn import *  # noqa: F401, F403
