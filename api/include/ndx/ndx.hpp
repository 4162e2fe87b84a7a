/// \file
/// All of ndx that a program uses.
#pragma once

#include "ndx/arithmetic.hpp"
#include "ndx/arranging.hpp"
#include "ndx/averaging.hpp"
#include "ndx/backend.hpp"
#include "ndx/blas.hpp"
#include "ndx/creation.hpp"
#include "ndx/csv.hpp"
#include "ndx/factory.hpp"
#include "ndx/fuse.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/lapack.hpp"
#include "ndx/linalg.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/memory.hpp"
#include "ndx/ndarray.hpp"
#include "ndx/ndindex.hpp"
#include "ndx/npy.hpp"
#include "ndx/print.hpp"
#include "ndx/products.hpp"
    == == ==
    =
#include "ndx/random.hpp"
        >>>>>>> a0181ba(Add counter - based random numbers)
#include "ndx/reductions.hpp"
#include "ndx/saturate.hpp"
#include "ndx/selection.hpp"
#include "ndx/simd.hpp"
#include "ndx/tensors.hpp"
#include "ndx/typed_view.hpp"
#include "ndx/vectorize.hpp"
#include "ndx/views.hpp"
#include "ndx/wrap.hpp"
