// Matrix products by oneDNN: those of bfloat16 where the processor has instructions for them, and
// those of float32 for whoever names this backend. ndx's threads share blocks of the product.
// It also offers convolutions.
#include <algorithm>
#include <string>

#include "fortran/deep_stack.hpp"
#include "fortran/vendor.hpp"
#include "ndx/abi/primitives/linalg.hpp"
#include "ndx/sdk/backend.hpp"
#include "onednn/convolution.hpp"
#include "onednn/kernels.hpp"
#include "onednn/threads.hpp"
#include "onednn/underflow.hpp"

namespace ndx::onednn {
namespace {

/// Longer sums in float32 would lose digits that the dtype has.
constexpr Int most_float32_terms = 8192, most_bfloat16_terms = 32768;

/// How C is cut, which follows from the shapes alone. Bands of rows keep dense matrices dense, as
/// oneDNN's best kernels want them, but each band packs B again.
struct Blocks {
  explicit Blocks(const Product& product) : height(product.shapes.m), width(product.shapes.n) {
    const auto [m, n] = std::pair(height, width);
    if (m * n >= (Int{1} << 23) / product.shapes.k && product.count() < 16) {
      if (m > 128) height = divide_up(m, 32 * std::max<Int>(divide_up(m, 256), 2)) * 32;
      if (m <= 128 && n > 128) width = divide_up(n, 64 * std::max<Int>(divide_up(n, 512), 2)) * 64;
    }
    count = divide_up(m, height) * divide_up(n, width);
    first = last = product.shapes;
    first.m = height;
    first.n = width;
    last.m = (m - 1) % height + 1;
    last.n = (n - 1) % width + 1;
  }

  Int height, width;  // one of them is the whole side
  Int count;          // in each matrix
  Shapes first{}, last{};
};

class Primitives {
public:
  explicit Primitives(const abi::Host& host) : host_(host) {}

  bool takes(const abi::Task& task) const {
    if (task.primitive == abi::Primitive::conv) return suits_convolution(task);
    const DType dtype = task.outputs[0].dtype;
    return dtype == DType::float32 || (dtype == DType::bfloat16 && takes_bfloat16_);
  }

  void matmul(const abi::Matmul&, const abi::Task& task) {
    const auto product = Product::of(task);
    if (!product) throw sdk::Declined("it takes other shapes or layouts");
    const bool is_bfloat16 = product->shapes.dtype == DType::bfloat16;
    if (product->shapes.k > (is_bfloat16 ? most_bfloat16_terms : most_float32_terms))
      throw sdk::Declined("its sums would be too long");
    if (is_bfloat16) {
      const Shapes& shapes = product->shapes;
      int lowest[2];
      const auto scan = [&](Int k) { lowest[k] = lowest_exponent(task.inputs[k]); };
      share(
          product->count() * (shapes.m + shapes.n) > (1 << 17) / shapes.k ? host_ : sdk::lone_host,
          2, scan);
      if (may_underflow(lowest[0], lowest[1])) throw sdk::Declined("it would lose tiny numbers");
    }
    reporting_memory([&] { multiply(*product); });
  }

  void conv(const abi::Conv&, const abi::Task& task) {
    reporting_memory([&] { convolve(host_, task); });
  }

  Int threads() const { return host_.threads(); }

private:
  template <class Work>
  static void reporting_memory(Work work) {
    try {
      work();
    } catch (const dnnl::error& error) {
      if (error.status == dnnl_out_of_memory) throw std::bad_alloc();
      throw;
    }
  }

  void multiply(const Product& product) {
    const Blocks blocks(product);
    Kernel first, last;
    fortran::on_deep_stack([&] {
      first = kernels_.find(blocks.first);
      last = kernels_.find(blocks.last);
    });
    if (!first || !last) throw sdk::Declined("oneDNN has no fast code for it");
    const bool by_rows = blocks.height < product.shapes.m;
    share(host_, product.count() * blocks.count, [&](Int job) {
      const Int item = job / blocks.count, block = job % blocks.count;
      const Int row = by_rows ? block * blocks.height : 0;
      const Int column = by_rows ? 0 : block * blocks.width;
      (block == blocks.count - 1 ? last : first)(product.a(item, row), product.b(item, column),
                                                 product.c(item, row, column));
    });
  }

  const abi::Host& host_;
  const bool takes_bfloat16_ = has_bfloat16_instructions();
  Kernels kernels_;
};

class Backend {
public:
  explicit Backend(sdk::Options& options) : primitives(options.host()) {
    fortran::lent_host = &options.host();
    const dnnl_version_t& version = *dnnl_version();
    version_ = std::to_string(version.major) + '.' + std::to_string(version.minor) + '.' +
               std::to_string(version.patch);
  }

  void describe(abi::Description& description) const {
    description.vendor = "oneDNN";
    description.version = version_.c_str();
    description.kernel = instruction_name();
    description.threads = primitives.threads();
  }

  Primitives primitives;

private:
  std::string version_;
};

}  // namespace
}  // namespace ndx::onednn

NDX_EXPORT_BACKEND(ndx::onednn::Backend)
