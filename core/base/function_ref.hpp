#pragma once

#include "ndx/function_ref.hpp"

namespace ndx {
using detail::FunctionRef;
}
