#include "cpu/indexing/positions.hpp"

#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/loop_nest.hpp"

namespace ndx::cpu {

void locate_positions(const NDArray& positions, const Shape& shape, const Shape& strides,
                      Index* out, Index step) {
  LoopNest nest(1);
  for (int axis = rank_of(shape); axis-- > 0;) *nest.add_outer_axis(shape[axis]) = strides[axis];
  nest.merge();
  const Index* from = elements_of<Index>(positions);
  parallel_for(positions.size(), threads_for(positions.size() * 16), [&](Index first, Index end) {
    const Index length = nest[0].size;
    const Index stride = nest[0].strides[0];
    const Index out_step = step;
    // Neighbours in the list are often on one line, which is then located once.
    Index line_start = 0;
    Offsets line{};
    for (Index i = first; i < end; ++i) {
      const Index position = from[i];
      if (position < line_start || position >= line_start + length) {
        const Index number = quotient(position, length);
        nest.locate(1, number, line);
        line_start = number * length;
      }
      out[i * out_step] = line[0] + (position - line_start) * stride;
    }
  });
}

}  // namespace ndx::cpu
