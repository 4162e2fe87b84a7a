// What the ndx program does with archives beyond ndx/npy.hpp.
#pragma once

#include "ndx/npy.hpp"

namespace ndx::io {

/// As save_npz, but an archive that is there keeps its other members, whatever they hold.
NDX_API void update_npz(std::string_view operation, const std::string& path,
                        const std::map<std::string, NDArray>&, SaveNpzOptions);

}  // namespace ndx::io
