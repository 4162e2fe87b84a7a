// The plugins that the settings switch on.
#pragma once

#include <chrono>

#include "ndx/abi/plugin.hpp"

namespace ndx::runtime {

/// Loads them on the first call that succeeds, has them finish at exit, and returns whether there
/// are any. Call it with the registry's lock held. Throws BackendError.
bool load_plugins();

/// Hands the record to each plugin that takes its kind, once all have loaded.
/// \{
void tell_plugins(const abi::CallRecord&);
void tell_plugins(const abi::PrimitiveRecord&);
void tell_plugins(const abi::TransferRecord&);
void tell_plugins(const abi::FusionRecord&);
/// \}

/// The wall clock of a record.
class Stopwatch {
public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace ndx::runtime
