#pragma once

#include "dispatch/queue.hpp"

namespace ndx {

/// Runs the queue's work, and lets go of each buffer after its last use. Plugins are told the
/// `cause`.
void run_queue(Queue&, std::string_view cause);

}  // namespace ndx
