#include "ndx/abi/primitives/indexing.hpp"
#include "primitives/elements.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {

void run(Gpu& gpu, const abi::Concat& attributes, Tensors inputs, Tensors outputs) {
  write_contiguously(gpu, outputs[0], [&](const Tensor& out) {
    const Sizes whole_strides = strides_in_c_order(out.shape);
    Int column = 0;
    for (const Tensor& in : inputs) {
      Tensor place = out.reshaped(in.shape);
      std::copy_n(whole_strides.begin(), attributes.axis, place.strides.begin());
      place.data += column * itemsize(out.dtype);
      copy(gpu, in, place);
      column += product_of(all_of(in.shape).subspan(attributes.axis));
    }
  });
}

}  // namespace ndx::cuda
