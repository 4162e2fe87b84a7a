// Fourier transforms by FFTW. That is under the GPL, so it is neither linked nor needed to build:
// the user's own copy is opened when this backend is.
#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "fortran/deep_stack.hpp"
#include "fortran/vendor.hpp"
#include "ndx/abi/primitives/signal.hpp"
#include "ndx/sdk/backend.hpp"
#include "ndx/sdk/task.hpp"

namespace ndx::fftw {
namespace {

using abi::Int, abi::Transform;

/// As FFTW's manual gives its guru interface.
struct Dimension {
  std::ptrdiff_t size, from_stride, to_stride;
  auto operator<=>(const Dimension&) const = default;  // NOLINT(modernize-use-nullptr)
};
constexpr unsigned any_alignment = 1U << 1, without_measuring = 1U << 6;
/// Enough for any of FFTW's vectors.
constexpr std::size_t alignment = 64;

/// Only the execution of a plan may run beside other calls of FFTW.
std::mutex planner;

/// The library of one precision.
class Library {
public:
  explicit Library(std::string suffix)
      : prefix_("fftw" + suffix + '_'),
        handle_(dlopen(("libfftw3" + suffix + ".so.3").c_str(), RTLD_NOW)) {
    if (handle_ == nullptr)
      throw std::runtime_error(
          dlerror() +
          std::string("; install FFTW 3, on Debian libfftw3-double3 and libfftw3-single3"));
  }

  template <class T>
  T* find(const std::string& name) const {
    void* const found = dlsym(handle_, (prefix_ + name).c_str());
    if (found == nullptr)
      throw std::runtime_error("FFTW lacks " + prefix_ + name + "; install version 3.3");
    return reinterpret_cast<T*>(found);
  }

private:
  std::string prefix_;
  void* handle_;
};

struct Problem {
  bool is_double;
  Transform kind;
  unsigned flags;
  std::vector<Dimension> transformed, repeated;
  auto operator<=>(const Problem&) const = default;  // NOLINT(modernize-use-nullptr)
};

class Plan {
public:
  Plan(const Library& library, const Problem& p, void* from, void* to)
      : destroy_(library.find<void(void*)>("destroy_plan")) {
    const std::string kind = p.kind == Transform::real_forward    ? "dft_r2c"
                             : p.kind == Transform::real_backward ? "dft_c2r"
                                                                  : "dft";
    execute_ = library.find<void(void*, void*, void*)>("execute_" + kind);
    const auto plan_with = [&]<class... Rest>(Rest... rest) {
      const auto make =
          library.find<void*(int, const Dimension*, int, const Dimension*, void*, void*, Rest...)>(
              "plan_guru64_" + kind);
      const std::scoped_lock lock(planner);
      return make(static_cast<int>(p.transformed.size()), p.transformed.data(),
                  static_cast<int>(p.repeated.size()), p.repeated.data(), from, to, rest...);
    };
    plan_ = kind == "dft" ? plan_with(p.kind == Transform::forward ? -1 : 1, p.flags)
                          : plan_with(p.flags);
    if (plan_ == nullptr) throw sdk::Declined("FFTW has no plan for it");
  }
  Plan(const Plan&) = delete;
  ~Plan() {
    const std::scoped_lock lock(planner);
    destroy_(plan_);
  }

  void operator()(void* from, void* to) const { execute_(plan_, from, to); }

private:
  void (*destroy_)(void*);
  void (*execute_)(void*, void*, void*) = nullptr;
  void* plan_ = nullptr;
};

class Primitives {
public:
  void fft(const abi::Fft& fft, const abi::Task& task) {
    if (sdk::size_of(task.outputs[0]) == 0) return;
    // FFTW 3.3.10 crashes on some transforms of several axes if one of those runs backwards.
    for (const abi::Array* array : {task.inputs, task.outputs}) {
      if (std::any_of(array->strides, array->strides + array->rank, [](Int s) { return s < 0; }))
        throw sdk::Declined("a stride is negative");
    }
    const bool is_double =
        task.inputs[0].dtype == DType::float64 || task.inputs[0].dtype == DType::complex128;
    fortran::on_deep_stack([&] {
      is_double ? transform<double>(fft, task.inputs[0], task.outputs[0])
                : transform<float>(fft, task.inputs[0], task.outputs[0]);
    });
  }

  /// Without the "fftw-" that it starts with.
  const char* version() const { return of_doubles_.find<const char>("version") + 5; }

private:
  template <class T>
  void transform(const abi::Fft& fft, abi::Array in, const abi::Array& out) {
    using Z = std::complex<T>;
    std::vector<Z> spare;
    std::vector<Int> strides(in.rank, 1);
    if (fft.kind == Transform::real_backward) {  // which spoils its input
      for (int axis = in.rank - 1; axis > 0; --axis)
        strides[axis - 1] = strides[axis] * in.shape[axis];
      // Aligned, or the plan and with it the last bits would depend on where it happened to lie.
      spare.resize(sdk::size_of(in) + alignment / sizeof(Z));
      void* start = spare.data();
      std::size_t room = spare.size() * sizeof(Z);
      std::align(alignment, room - alignment, start, room);
      const abi::Array copy{start, in.shape, strides.data(), in.rank, in.dtype};
      sdk::for_each_element([](Z& to, const Z& from) { to = from; }, sdk::Elements<Z>(copy),
                            sdk::Elements<const Z>(in));
      in = copy;
    }
    const auto starts =
        std::bit_cast<std::uintptr_t>(in.data) | std::bit_cast<std::uintptr_t>(out.data);
    const bool is_aligned = starts % alignment == 0;
    // A measured plan would differ from run to run, and so would its results.
    Problem problem{
        sizeof(T) == 8, fft.kind, without_measuring | (is_aligned ? 0 : any_alignment), {}, {}};
    for (int axis = 0; axis < in.rank; ++axis) {
      ((fft.axes >> axis & 1) != 0 ? problem.transformed : problem.repeated)
          .push_back({(fft.kind == Transform::real_forward ? in : out).shape[axis],
                      in.strides[axis], out.strides[axis]});
    }
    (*plan_for(problem, in.data, out.data))(in.data, out.data);
    if (fft.scale == 1) return;
    const auto scale = [factor = static_cast<T>(fft.scale)](auto& element) { element *= factor; };
    is_complex(out.dtype) ? sdk::for_each_element(scale, sdk::Elements<Z>(out))
                          : sdk::for_each_element(scale, sdk::Elements<T>(out));
  }

  std::shared_ptr<const Plan> plan_for(const Problem& problem, void* from, void* to) {
    constexpr std::size_t most_kept = 64;
    const std::scoped_lock lock(mutex_);
    if (const auto found = plans_.find(problem); found != plans_.end()) return found->second;
    if (plans_.size() == most_kept) plans_.clear();
    auto plan = std::make_shared<const Plan>(problem.is_double ? of_doubles_ : of_floats_, problem,
                                             from, to);
    return plans_[problem] = std::move(plan);
  }

  const Library of_doubles_{""}, of_floats_{"f"};
  std::mutex mutex_;
  std::map<Problem, std::shared_ptr<const Plan>> plans_;
};

struct Backend {
  explicit Backend(sdk::Options& options) { fortran::lent_host = &options.host(); }

  void describe(abi::Description& description) const {
    description.vendor = "FFTW";
    description.version = version;
  }

  Primitives primitives;
  const char* version = primitives.version();
};

}  // namespace
}  // namespace ndx::fftw

NDX_EXPORT_BACKEND(ndx::fftw::Backend)
