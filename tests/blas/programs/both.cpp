// Links libndx and the drop-in BLAS, which share one choice of backend.
#include <iostream>
#include <ndx/ndx.hpp>

extern "C" double cblas_ddot(int, const double*, int, const double*, int);

int main() {
  const ndx::NDArray x = ndx::arange(4.0);
  const ndx::BackendScope scope("reference");
  std::cout << cblas_ddot(4, x.data<double>(), 1, x.data<double>(), 1) << '\n';
}
