// The sort primitive.
#include <algorithm>

#include "cpu/order/keys.hpp"
#include "cpu/order/lines.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/order.hpp"

namespace ndx::cpu {
namespace {

using Complex = std::complex<double>;

template <class T>
void sort_real_rows(const T* from, T* to, Index rows, Index length, bool descending) {
  using Key = KeyOf<T>;
  const Key flip = descending ? -1 : 0;
  recode<T>(from, to, rows * length, [flip](T x) { return kernels::to_key(x) ^ flip; });
  sort_keys(reinterpret_cast<Key*>(to), rows, length);
  recode<Key>(to, to, rows * length, [flip](Key key) { return kernels::from_key<T>(key ^ flip); });
}

void sort_complex_row(const Complex* from, Complex* to, Index length, bool descending) {
  std::stable_sort(to, std::copy_n(from, length, to), [descending](Complex a, Complex b) {
    return descending ? sorts_before(b, a) : sorts_before(a, b);
  });
}

}  // namespace

void run(const abi::Sort& sort, const Task& task) {
  const DType dtype = row_dtype(task.input().dtype());
  const Index length = task.input().shape()[sort.axis];
  for_line_blocks(task, sort.axis, dtype, [&](const void* from, void* to, Index rows) {
    visit_keyed(dtype, [&]<class T>(T) {
      sort_real_rows(static_cast<const T*>(from), static_cast<T*>(to), rows, length,
                     sort.descending);
    });
    for (Index row = 0; is_complex(dtype) && row < rows; ++row) {
      sort_complex_row(static_cast<const Complex*>(from) + row * length,
                       static_cast<Complex*>(to) + row * length, length, sort.descending);
    }
  });
}

}  // namespace ndx::cpu
