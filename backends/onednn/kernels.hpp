// oneDNN's code for one product, which runs on the calling thread alone.
#pragma once

#include <dnnl.hpp>
#include <map>
#include <mutex>

#include "onednn/product.hpp"

namespace ndx::onednn {

class Kernel {
public:
  Kernel() = default;
  Kernel(const dnnl::engine&, const Shapes&);

  /// False if oneDNN has only its slow reference code for the shapes, or none.
  explicit operator bool() const { return static_cast<bool>(primitive_); }
  /// Several threads may call it at once.
  void operator()(void* a, void* b, void* c) const;

private:
  dnnl::matmul::primitive_desc description_;
  dnnl::matmul primitive_;
};

/// Keeps the latest kernels, as making one takes longer than a small product does.
class Kernels {
public:
  Kernel find(const Shapes&);

private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  std::mutex mutex_;
  std::map<Shapes, Kernel> made_;
};

/// Whether the processor multiplies bfloat16 itself, and oneDNN knows that. Its emulation is slower
/// than a product in float32.
bool has_bfloat16_instructions();

/// The instructions that oneDNN uses, as far as they matter here.
const char* instruction_name();

}  // namespace ndx::onednn
