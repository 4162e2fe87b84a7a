// The functions of linalg that branch on the values of their factors, for arguments that a gradient
// follows. Their gradients come from what they mean.
#pragma once

#include "ndx/linalg.hpp"
#include "ops/own_gradient.hpp"

namespace ndx::dense {

NDArray followed_det(const NDArray&);
linalg::Slogdet followed_slogdet(const NDArray&);
/// These hold while the rank stays the same.
/// \{
NDArray followed_pinv(const NDArray&, const linalg::RankOptions&);
linalg::Lstsq followed_lstsq(const NDArray& a, const NDArray& b, std::optional<double> rcond);
/// \}

}  // namespace ndx::dense
