// Kernels that compare.

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/order.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {
namespace op {

struct maximum {
  template <Computable T>
  static T of(T a, T b) {
    return is_nan(a) ? a : is_nan(b) || is_less(a, b) ? b : a;
  }
};

struct minimum {
  template <Computable T>
  static T of(T a, T b) {
    return is_nan(a) ? a : is_nan(b) || is_less(b, a) ? b : a;
  }
};

struct fmax {
  template <Computable T>
  static T of(T a, T b) {
    return is_nan(b) ? a : is_nan(a) || is_less(a, b) ? b : a;
  }
};

struct fmin {
  template <Computable T>
  static T of(T a, T b) {
    return is_nan(b) ? a : is_nan(a) || is_less(b, a) ? b : a;
  }
};

struct relu {
  template <Real T>
  static T of(T x) {
    return x <= T{0} ? T{0} : x;
  }
};

struct clip {
  template <Computable T>
  static T of(T x, T low, T high) {
    return minimum::of(maximum::of(x, low), high);
  }
};

struct equal : SignBlind {
  template <Computable T>
  static bool of(T a, T b) {
    return a == b;
  }
};

struct not_equal : SignBlind {
  template <Computable T>
  static bool of(T a, T b) {
    return a != b;
  }
};

struct less {
  template <Computable T>
  static bool of(T a, T b) {
    return is_less(a, b);
  }
};

struct less_equal {
  template <class T>
  requires std::is_arithmetic_v<T>
  static bool of(T a, T b) { return a <= b; }
  template <ComplexElement T>
  static bool of(T a, T b) {
    return is_less(a, b) || a == b;
  }
};

}  // namespace op

Kernel lookup(Operation operation, DType dtype) {
  switch (operation) {
    NDX_ORDER_OPERATIONS(NDX_KERNEL_CASE, NDX_KERNEL_CASE)
    default: return nullptr;
  }
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Kernel order_kernel(Operation operation, DType dtype) {
  return NDX_BEST_COPY(lookup)(operation, dtype);
}

}  // namespace ndx::kernels
#endif
