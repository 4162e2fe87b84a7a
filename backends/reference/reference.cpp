// netlib's BLAS and LAPACK: slow, on one thread, and the definition of the interface.
#include "sealed/linked.hpp"

namespace ndx::fortran {
namespace {

class Reference : public LinkedVendor {
public:
  void describe(abi::Description& description) const override {
    description.vendor = "netlib";
    description.version = version_.c_str();
  }

private:
  std::string version_ = lapack_version();
};

}  // namespace

std::unique_ptr<Vendor> make_vendor(sdk::Options&) { return std::make_unique<Reference>(); }

}  // namespace ndx::fortran
