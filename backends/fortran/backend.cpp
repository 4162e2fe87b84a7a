// The entry point of every backend that is built on this adapter.
#include "ndx/sdk/backend.hpp"

#include "fortran/blas.hpp"
#include "fortran/lapack.hpp"

namespace ndx::fortran {
namespace {

bool wants_workarounds(sdk::Options& options) {
  const std::string value = options.text("workarounds").value_or("true");
  if (value == "true" || value == "false") return value == "true";
  throw std::invalid_argument(R"(the option "workarounds" is ")" + value +
                              R"("; use true or false)");
}

std::unique_ptr<Vendor> start_vendor(sdk::Options& options) {
  // The instances share the vendor's code, and so its threads.
  if (lent_host == nullptr || lent_host == &sdk::lone_host) lent_host = &options.host();
  return make_vendor(options);
}

class Backend {
  std::unique_ptr<Vendor> vendor_;
  Library library_;

public:
  // The adapter reads its own option first, as a vendor may refuse all that are left.
  explicit Backend(sdk::Options& options) : Backend(wants_workarounds(options), options) {}
  Backend(bool works_around, sdk::Options& options)
      : vendor_(start_vendor(options)), library_(*vendor_, works_around) {}

  Blas blas{library_};
  Lapack lapack{library_};

  bool offers(Routine routine, abi::ScalarType type) const {
    return library_.symbol(routine, type) != nullptr;
  }
  void describe(abi::Description& description) const {
    // Vendors double a count to get the reals of a complex vector, and add a block size to it.
    description.largest_size = library_.largest_integer() / 2;
    vendor_->describe(description);
  }
  const char* routine_file(Routine routine, abi::ScalarType type) const {
    return vendor_->file_of(library_.symbol(routine, type));
  }
};

}  // namespace
}  // namespace ndx::fortran

NDX_EXPORT_BACKEND(ndx::fortran::Backend)
