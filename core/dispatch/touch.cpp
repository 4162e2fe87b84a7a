#include "dispatch/touch.hpp"

#include "dispatch/deferral.hpp"
#include "dispatch/recorder.hpp"

namespace ndx {

void touch_watched(std::string_view operation, const NDArray& array, Use use) {
  Recorder::note_use(operation, array, use);
  settle(operation, array, use != Use::copy_out);
}

}  // namespace ndx
