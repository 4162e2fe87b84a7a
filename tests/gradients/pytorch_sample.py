"""Prints pytorch_sample.txt: PyTorch's gradients of the functions in pytorch_test.cpp."""

import torch
import torch.nn.functional as F

STEPS = torch.arange(9, dtype=torch.float64).reshape(3, 3)
REAL = (STEPS * STEPS).sin() + 2 * torch.eye(3)
COMPLEX = REAL + 1j * STEPS.cos()
TIED = torch.tensor([[2, 2, 0], [0, -1, 0], [-1, 2, 3]], dtype=torch.float64)

SAMPLE = {
    "abs of complex": (COMPLEX, lambda x: x.abs().sum()),
    "analytic functions": (COMPLEX, lambda x: (x.exp() * x.log() + x**x).imag.sum()),
    "conj and angle": (COMPLEX, lambda x: ((x.conj() * x[0]).real + x.angle()).sum()),
    "complex products": (COMPLEX, lambda x: (x @ x.T).sum().abs()),
    "complex determinant": (COMPLEX, lambda x: (x.det() + x.slogdet().sign).imag),
    "complex solve": (COMPLEX, lambda x: torch.linalg.solve(x, x[0]).abs().sum()),
    "polar factor": (COMPLEX, lambda x: torch.matmul(*torch.linalg.svd(x)[::2]).real.sum()),
    "eigenvectors": (COMPLEX, lambda x: torch.linalg.eig(x).eigenvectors.abs().pow(3).sum()),
    "qr": (REAL, lambda x: (torch.linalg.qr(x).Q.abs() + torch.linalg.qr(x).R**2).sum()),
    "cholesky": (REAL, lambda x: torch.linalg.cholesky(x @ x.T).sum()),
    "cross-entropy": (REAL, lambda x: -(x @ x).tanh().log_softmax(-1).diagonal().mean()),
    "statistics": (
        REAL,
        lambda x: (x.std(0, correction=0) * x.logsumexp(1)).sum() + x.quantile(0.3)),
    "ties of extremes": (
        TIED,
        lambda x: x.amax(1).sum() + 3 * x.min() + (x.maximum(x[0]) * 0.25).sum()),
    "kinks": (TIED, lambda x: (x.relu() + 2 * x.abs() + 4 * x.clamp(-1, 2)).sum()),
    "zeros in products": (TIED, lambda x: x.prod(1).sum() + x.cumprod(0).sum() + (x**0).sum()),
    "norm of zeros": (TIED, lambda x: (x - x.detach()).norm() + x.sum()),
    "ties in a sort": (TIED, lambda x: (x.sort(stable=True).values * torch.arange(3)).sum()),
    "convolution": (REAL, lambda x: F.conv2d(
        x[None], x[None, None, :2], stride=(1, 2), padding=2, dilation=(2, 1)).sin().sum()),
    "ties in a pool": (TIED, lambda x: F.max_pool2d(x[None], 2, 1, 1).exp().sum()),
    "last windows": (REAL, lambda x: (
        F.max_pool2d(x[None], 2, ceil_mode=True) * F.avg_pool2d(x[None], 2, ceil_mode=True)
        + F.avg_pool2d(x[None], 3, 2, 1, count_include_pad=False)
        * F.avg_pool2d(x[None], 2, 2, 1, ceil_mode=True)).sin().sum()),
    "layers": (REAL, lambda x: (
        F.gelu(F.layer_norm(x, [3], x[0], x[1])) * F.gelu(x, approximate="tanh")).sum()),
    "short-time transform": (REAL, lambda x: torch.istft(
        torch.stft(x.flatten(), 4, 2, window=x.flatten()[3:7], return_complex=True)**2, 4, 2,
        window=torch.hamming_window(4, dtype=torch.float64)).sin().sum()),
    "second order": (
        REAL,
        lambda x: torch.func.grad(lambda v: (v @ v).sin().sum())(x).square().sum()),
}

print(f"# From PyTorch {torch.__version__}: a name, and then each element's two parts.")
for name, (start, function) in SAMPLE.items():
    at = start.clone().requires_grad_()
    [gradient] = torch.autograd.grad(function(at), at)
    parts = torch.view_as_real(gradient.to(torch.complex128).resolve_conj()).flatten().tolist()
    print(name, " ".join(f"{part:.13g}" for part in parts), sep="\n")
