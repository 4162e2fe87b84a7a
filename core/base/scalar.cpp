#include "ndx/scalar.hpp"

#include <cstring>

#include "base/elements.hpp"

namespace ndx {

void Scalar::store(void* element, DType dtype) const {
  visit_dtype(dtype, [&]<class T>(T result) {
    switch (dtype_) {
      case DType::boolean: result = convert<T>(value_.boolean); break;
      case DType::int64: result = convert<T>(value_.integer); break;
      case DType::uint64: result = convert<T>(static_cast<std::uint64_t>(value_.integer)); break;
      case DType::float64: result = convert<T>(value_.parts[0]); break;
      default: result = convert<T>(std::complex<double>(value_.parts[0], value_.parts[1]));
    }
    std::memcpy(element, &result, sizeof result);
  });
}

void Scalar::read_item(void* element, DType dtype) const { store(element, dtype); }

}  // namespace ndx
