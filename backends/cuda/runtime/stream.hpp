// The one stream on which all of the backend's work is ordered.
#pragma once

#include "runtime/card.hpp"
#include "runtime/settings.hpp"

namespace ndx::cuda {

/// It also keeps order with the default stream, on which other libraries work unless they are told
/// otherwise.
class Stream {
public:
  explicit Stream(const Card& card);

  CUstream handle() const { return handle_; }

  /// As in abi::Device.
  /// \{
  void upload(void* to, const void* from, Int bytes);
  void download(void* to, const void* from, Int bytes);
  void synchronize();
  /// \}

  /// Makes later work on one stream wait for earlier work on another.
  void order(CUstream earlier, CUstream later);

private:
  CUstream handle_ = nullptr;
  CUevent event_ = nullptr;
  /// Small uploads wait for their turn in page-locked memory, so that the host need not.
  void* ring_ = nullptr;
  Int ring_used_ = 0;
};

}  // namespace ndx::cuda
