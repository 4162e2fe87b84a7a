// What tests may see of the simulated GPU. They set it up by these variables:
//
//   NDX_SIMULATED_GPUS       how many there are; 1 otherwise
//   NDX_SIMULATED_MEBIBYTES  the memory of each; 8192 otherwise
//   NDX_SIMULATED_DRIVER     the driver's version; 13000 otherwise
#pragma once

#include <cstdint>

namespace ndx::simulator {

struct Counters {
  std::int64_t launches;
  std::int64_t waits;  ///< of the host, for a stream or for all
  std::int64_t allocations;
  std::int64_t downloaded_bytes;
  std::int64_t tf32_products;
  void* recorded_stream;  ///< on which the last event was recorded
  void* waiting_stream;   ///< which last waited for one
};

}  // namespace ndx::simulator

extern "C" __attribute__((visibility("default"))) ndx::simulator::Counters ndx_simulator_counters;
