#include "onednn/kernels.hpp"

#include <memory>
#include <string_view>

#include "onednn/threads.hpp"

namespace ndx::onednn {
namespace {

/// Each level of oneDNN's has the bits of those that it includes.
bool includes(dnnl_cpu_isa_t level) { return (dnnl_get_effective_cpu_isa() & level) == level; }

}  // namespace

Kernel::Kernel(const dnnl::engine& engine, const Shapes& shapes) {
  using dnnl::memory;
  const WithoutTeam alone;
  const auto type =
      shapes.dtype == DType::bfloat16 ? memory::data_type::bf16 : memory::data_type::f32;
  const auto matrix = [&](Int rows, Int columns, Layout steps) {
    return memory::desc({rows, columns}, type, memory::dims{steps.row, steps.column});
  };
  const memory::desc a = matrix(shapes.m, shapes.k, shapes.a);
  const memory::desc b = matrix(shapes.k, shapes.n, shapes.b);
  const memory::desc c = matrix(shapes.m, shapes.n, shapes.c);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
#if DNNL_VERSION_MAJOR >= 3
  description_ = {engine, a, b, c, attributes, true};
#else
  description_ = {dnnl::matmul::desc(a, b, c), attributes, engine, true};
#endif
  if (description_ && !std::string_view(description_.impl_info_str()).starts_with("ref"))
    primitive_ = dnnl::matmul(description_);
}

void Kernel::operator()(void* a, void* b, void* c) const {
  const WithoutTeam alone;
  const dnnl::engine engine = description_.get_engine();
  dnnl::stream stream(engine);
  primitive_.execute(stream, {{DNNL_ARG_SRC, {description_.src_desc(), engine, a}},
                              {DNNL_ARG_WEIGHTS, {description_.weights_desc(), engine, b}},
                              {DNNL_ARG_DST, {description_.dst_desc(), engine, c}},
                              {DNNL_ARG_SCRATCHPAD, {description_.scratchpad_desc(), engine}}});
  stream.wait();
}

Kernel Kernels::find(const Shapes& shapes) {
  constexpr std::size_t most_kept = 256;
  const std::scoped_lock lock(mutex_);
  if (made_.size() >= most_kept) made_.clear();
  return made_.try_emplace(shapes, engine_, shapes).first->second;
}

bool has_bfloat16_instructions() { return includes(dnnl_cpu_isa_avx512_core_bf16); }

const char* instruction_name() {
  if (includes(dnnl_cpu_isa_avx512_core_amx)) return "amx";
  return has_bfloat16_instructions() ? "avx512_bf16" : "float32_only";
}

}  // namespace ndx::onednn
