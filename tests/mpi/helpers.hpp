#pragma once

#include <doctest/doctest.h>

#include "base/elements.hpp"
#include "ndx/mpi.hpp"
#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"

namespace ndx::test {

inline int own_rank() { return mpi::world().rank(); }
inline int ranks() { return mpi::world().size(); }
inline bool is_last() { return own_rank() == ranks() - 1; }

/// Every rank can make any rank's.
inline NDArray values(const Shape& shape, int seed, DType dtype = DType::float64) {
  return testing::seeded_values(shape, seed, dtype);
}

inline void check_same(const NDArray& got, const NDArray& wanted) {
  CHECK(got.dtype() == wanted.dtype());
  CHECK_MESSAGE(array_equal(got, wanted, true), to_string(got), "\nis not\n", to_string(wanted));
}

/// Within so many epsilons of the largest element.
inline void check_near(const NDArray& got, const NDArray& wanted, double epsilons) {
  CHECK(got.dtype() == wanted.dtype());
  CHECK(got.shape() == wanted.shape());
  if (got.shape() != wanted.shape() || got.size() == 0) return;
  const NDArray wide = wanted.astype(DType::complex128);
  CHECK(max(abs(got - wide)).item<double>() <=
        epsilons * finfo(wanted.dtype()).eps * max(abs(wide)).item<double>());
}

template <class Check>
void for_dtypes(Check check) {
  for (int id = 0; id < dtype_count; ++id) {
    INFO(std::string(to_string(static_cast<DType>(id))));
    check(static_cast<DType>(id));
  }
}

/// Blocks that divide no size in use, one that leaves most ranks nothing, and each shape of grid.
template <class Check>
void for_tilings(Check check) {
  for (const mpi::Tiling tiling : {mpi::Tiling{}, {3, 0}, {4, 1}, {2, ranks()}}) {
    INFO("blocks of ", tiling.block, ", grid rows ", tiling.grid_rows);
    check(tiling);
  }
}

inline mpi::Matrix spread(const NDArray& whole, mpi::Tiling tiling = {}) {
  return mpi::scatter(whole, mpi::world(), tiling);
}

}  // namespace ndx::test
