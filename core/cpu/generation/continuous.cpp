// The laws over real numbers.
#include <cmath>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "cpu/generation/laws.hpp"

namespace ndx::cpu {
namespace {

/// Replaces the values beyond two deviations. The spares come after the bytes of a whole chunk, so
/// that they do not depend on how much of it is wanted.
template <class T>
void redraw_tails(RandomBytes spare_bytes, T* values, Index count) {
  constexpr Index group = kernels::random_group_bytes / sizeof(T);
  spare_bytes.skip((random_chunk - count) / group);
  T spares[group];
  Index used = group;
  for (Index i = 0; i < count; ++i) {
    while (std::abs(values[i]) > 2) {
      if (used == group) {
        spare_bytes.read(spares, 1);
        kernels::random_loops<T>().normal(spares, group);
        used = 0;
      }
      values[i] = spares[used++];
    }
  }
}

template <class T>
void draw_real(const abi::Random& random, const NDArray& out) {
  const kernels::RandomLoops<T>& loops = kernels::random_loops<T>();
  const kernels::Rescaling<T> rescaling{static_cast<T>(random.scale), static_cast<T>(random.shift),
                                        static_cast<T>(random.least), static_cast<T>(random.most)};
  const auto sample = [&](RandomBytes& bytes, void* chunk, Index wanted) {
    const Index count = in_whole_groups<T>(wanted);
    auto* values = static_cast<T*>(chunk);
    bytes.read(values, count * Index{sizeof(T)} / kernels::random_group_bytes);
    (random.law == Law::uniform ? loops.uniform : loops.normal)(values, count);
    if (random.law == Law::truncated_normal) redraw_tails(bytes, values, count);
    loops.rescale(values, count, rescaling);
    if (random.law == Law::lognormal) loops.exponentiate(values, count);
  };
  draw_chunks(random, dtype_of<T>, sample, out);
}

}  // namespace

void draw_continuous(const abi::Random& random, const NDArray& out) {
  const DType dtype = real_dtype(out.dtype());
  const auto draw = dtype == DType::float64 ? draw_real<double> : draw_real<float>;
  if (!is_complex(out.dtype())) return draw(random, out);
  draw(random, detail::Access::view(out, 0, dtype, {out.size() * 2}, {1}));
}

}  // namespace ndx::cpu
