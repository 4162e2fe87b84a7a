// Any BLAS or LAPACK with the Fortran interface, from a path in the configuration.
#include <algorithm>
#include <map>
#include <stdexcept>

#include "fortran/mappings.hpp"
#include "fortran/symbols.hpp"
#include "generic/known_vendors.hpp"

namespace ndx::fortran {
namespace {

struct Request {
  explicit Request(sdk::Options& options)
      : library(options.path("library")),
        lapack(options.path("lapack")),
        integer_bits(options.text("integer_bits")),
        prefix(options.text("symbol_prefix")),
        suffix(options.text("symbol_suffix")) {
    options.refuse_unknown();
    if (library) return;
    throw std::invalid_argument(
        R"(the option "library" is missing; write, in the configuration, "backends": )"
        R"({"NAME": {"use": "generic", "options": {"library": "PATH"}}})");
  }

  std::optional<std::string> library, lapack, integer_bits, prefix, suffix;
};

/// Its calls would come back to this backend.
const SharedLibrary& unless_drop_in(const SharedLibrary& library) {
  if (library.find("ndx_drop_in") == nullptr) return library;
  throw std::runtime_error(library.path() +
                           " is ndx's drop-in BLAS, or runs over it; name the vendor's own file");
}

class Generic : public Vendor {
public:
  explicit Generic(const Request& request)
      : blas_(*request.library),
        decoration_(find_decoration(unless_drop_in(blas_), request.prefix, request.suffix)),
        lapack_((improve_kernels(blas_, decoration_),
                 request.lapack ? SharedLibrary(*request.lapack) : blas_)) {
    if (request.lapack) require_lapack_over_blas();
    conventions_ = find_conventions(*this);
    const std::string bits = conventions_.wide_integers ? "64" : "32";
    if (request.integer_bits.value_or(bits) != bits) {
      throw std::runtime_error(blas_.path() + " has " + bits +
                               R"(-bit integers, but "integer_bits" is )" + *request.integer_bits +
                               "; correct the option or the path");
    }
    controls_ = recognise(blas_, decoration_);
    if (is_capped_ && !has_room(controls_.bytes_per_thread)) throw std::bad_alloc();
    controls_.run(1, [] {});  // or BLIS would start a team of its own choice for the check
    check_known_answers(*this);

    controls_.version += (controls_.version.empty() ? "(" : " (") + bits + "-bit integers)";
#define NDX_X(routine, type, function) #function,
    for (const char* name : {NDX_FORTRAN_SYMBOLS(NDX_X)}) {
      if (const Symbol symbol = find(name)) files_[symbol] = file_holding(symbol);
    }
#undef NDX_X
  }

  Symbol find(std::string_view name) const final {
    // The BLAS is the same through either library, and "lapack" overrides any LAPACK within it.
    const Symbol symbol = lapack_.find(decoration_(name));
    return symbol != nullptr ? symbol : blas_.find(decoration_(name));
  }
  void describe(abi::Description& description) const override {
    description.vendor = controls_.vendor.c_str();
    description.version = controls_.version.c_str();
    description.kernel = controls_.kernel.c_str();
    description.better_kernel = controls_.better_kernel;
    description.threads = std::min<Int>(host().threads(), controls_.most_threads);
  }
  void run(abi::Group group, Body call) const override {
    // The library's threads are its own, and spin while they wait for each other.
    const Int most = controls_.most_threads;
    Int threads = most > 1 ? std::min(most, host().uncrowded_threads()) : 1;
    if (is_capped_ && (threads > 1 || group != abi::Group::level1)) {
      // Whether it has its buffers from an earlier call, it does not say.
      if (threads > 1 && !has_room(controls_.bytes_per_thread * (threads + 1))) threads = 1;
      if (threads == 1 && group != abi::Group::level1 && !has_room(controls_.bytes_per_thread)) {
        throw std::bad_alloc();
      }
    }
    const ExactTeams teams(controls_.openmp ? &*controls_.openmp : nullptr);
    controls_.run(static_cast<int>(threads), call);
  }
  Faults faults() const override { return controls_.faults; }
  Conventions conventions() const final { return conventions_; }
  const char* file_of(Symbol symbol) const override {
    const auto file = files_.find(symbol);
    return file != files_.end() ? file->second.c_str() : nullptr;
  }

private:
  /// A LAPACK asks the loader for "libblas.so.3", and gets the first of that name in the process or
  /// else the system's, neither of which need be the one configured.
  void require_lapack_over_blas() const {
    if (lapack_.find(decoration_("dgetrf")) == nullptr) {
      throw std::runtime_error(lapack_.path() + " has no " + decoration_("dgetrf") +
                               R"(; correct "lapack", or remove it)");
    }
    const Symbol used = lapack_.binding(decoration_("ddot"));
    if (used == blas_.find(decoration_("ddot"))) return;
    throw std::runtime_error(lapack_.path() + " runs over " + file_holding(used) + ", not over " +
                             blas_.path() +
                             R"(; set "library" to a build with the soname that it links, )"
                             "and load no other of that name first");
  }

  SharedLibrary blas_;
  Decoration decoration_;
  SharedLibrary lapack_;
  bool is_capped_ = is_address_space_capped();
  Conventions conventions_;
  VendorControls controls_;
  std::map<Symbol, std::string> files_;
};

}  // namespace

std::unique_ptr<Vendor> make_vendor(sdk::Options& options) {
  return std::make_unique<Generic>(Request(options));
}

}  // namespace ndx::fortran
