// Stops itself, so that gdb can print its variables.
#include <csignal>
#include <ndx/ndx.hpp>

int main() {
  using namespace ndx;
  const NDArray turned = (arange(6) * 0.5).reshape({2, 3}).transpose()(range(1, 3));
  const NDArray halves = array({1.0, -2.5}).astype(DType::bfloat16), many = arange(1000);
  fuse([](const NDArray& x) {
    const NDArray pending = x * 2;
    std::raise(SIGTRAP);
    return pending + 1;
  })(zeros({100'000}));
  return static_cast<int>(turned.size() + halves.size() + many.size());
}
