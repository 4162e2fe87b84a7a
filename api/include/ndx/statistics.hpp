/// \file
/// Order statistics, histograms and covariances. Axes and `out` are as in reductions.hpp.
#pragma once

#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "ndx/creation.hpp"
#include "ndx/reductions.hpp"

namespace ndx {

/// The median of real values, with the dtypes of mean; NaN if there is a NaN, or nothing.
NDX_API NDArray median(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void median(const NDArray&, const Axes&, Destination out, ReduceOptions = {});
/// The median, skipping NaN.
NDX_API NDArray nanmedian(const NDArray&, const Axes& = all, ReduceOptions = {});
NDX_API void nanmedian(const NDArray&, const Axes&, Destination out, ReduceOptions = {});

/// One fraction from 0 to 1, or a list or an array of them, whose axes then lead the result's.
struct Quantiles {
  /// One fraction, which adds no axis to the result.
  Quantiles(double q) : values(scalar(q)) {}
  /// A list, which adds one leading axis.
  Quantiles(std::initializer_list<double> q) : values(array(q)) {}
  Quantiles(const std::vector<double>& q) : values(array(q)) {}
  /// An array, which adds all its axes.
  Quantiles(NDArray q) : values(std::move(q)) {}

  NDArray values;  ///< The fractions.
};

/// What a quantile between two elements is. lower, higher and nearest keep the dtype.
enum class QuantileMethod { linear, lower, higher, nearest, midpoint };
/// Options of the quantiles.
struct QuantileOptions {
  QuantileMethod method = QuantileMethod::linear;  ///< As NumPy's.
  bool keepdims = false;                           ///< Whether reduced axes stay, with size 1.
};

/// The value below which the fraction `q` of the real values lies; otherwise as median.
NDX_API NDArray quantile(const NDArray&, const Quantiles& q, const Axes& = all,
                         QuantileOptions = {});
NDX_API void quantile(const NDArray&, const Quantiles& q, const Axes&, Destination out,
                      QuantileOptions = {});
/// The quantile, skipping NaN.
NDX_API NDArray nanquantile(const NDArray&, const Quantiles& q, const Axes& = all,
                            QuantileOptions = {});
NDX_API void nanquantile(const NDArray&, const Quantiles& q, const Axes&, Destination out,
                         QuantileOptions = {});

/// Options of histogram.
struct HistogramOptions {
  /// The outer edges of equal bins; by default, the least and the greatest value.
  std::optional<std::pair<Scalar, Scalar>> range = none;
  std::optional<NDArray> weights = none;  ///< What each element counts for, in the array's shape.
  bool density = false;                   ///< Whether to scale so that the integral is 1.
};
/// What histogram returns.
struct Histogram {
  NDArray counts;  ///< int64, or float64 with weights or density.
  NDArray edges;   ///< One more than there are bins.
};
/// Counts real values in equal bins. A bin holds its left edge, and the last its right one too;
/// NaN and values outside are left out.
NDX_API Histogram histogram(const NDArray&, Index bins = 10, const HistogramOptions& = {});
/// The same between ascending edges.
NDX_API Histogram histogram(const NDArray&, const NDArray& edges, const HistogramOptions& = {});

/// Options of histogram2d.
struct Histogram2dOptions {
  /// The ends of equal bins; by default the least and the greatest value.
  /// \{
  std::optional<std::pair<double, double>> x_range = none;
  std::optional<std::pair<double, double>> y_range = none;
  /// \}
  std::optional<NDArray> weights = none;  ///< What each point counts for.
  bool density = false;                   ///< Whether to scale so that the integral is 1.
};

/// The result of histogram2d.
struct Histogram2d {
  NDArray counts;   ///< With x along the first axis: int64, or float64 with weights or density.
  NDArray x_edges;  ///< One more than there are rows.
  NDArray y_edges;  ///< One more than there are columns.
};

/// Counts the points (x, y) in equal bins, as many along both axes or along each.
NDX_API Histogram2d histogram2d(const NDArray& x, const NDArray& y, const Shape& bins = 10,
                                const Histogram2dOptions& = {});
/// The same between the given edges.
NDX_API Histogram2d histogram2d(const NDArray& x, const NDArray& y, const NDArray& x_edges,
                                const NDArray& y_edges, const Histogram2dOptions& = {});

/// Options of digitize.
struct DigitizeOptions {
  bool right = false;  ///< Whether a bin takes its greater edge, rather than its lesser.
};

/// For each element, how many of the edges it has passed. They only rise, or only fall.
NDX_API NDArray digitize(const NDArray& x, const NDArray& bins, DigitizeOptions = {});

/// Options of bincount.
struct BincountOptions {
  std::optional<NDArray> weights = none;  ///< What each element counts for; gives float64.
  Index minlength = 0;                    ///< The least length of the result.
};
/// How often each of 0, 1, 2... occurs in a vector of integers, none negative, as int64.
NDX_API NDArray bincount(const NDArray&, const BincountOptions& = {});

/// Options of cov and corrcoef.
struct CovOptions {
  std::optional<NDArray> y = none;  ///< More variables, laid out as the first.
  bool rowvar = true;               ///< Whether rows are variables and columns observations.
  int ddof = 1;                     ///< The divisor is the number of observations less this.
};
/// The covariance matrix of a vector or matrix, in double precision; rank 0 for one variable.
NDX_API NDArray cov(const NDArray&, const CovOptions& = {});
/// Pearson's correlation coefficients, likewise.
NDX_API NDArray corrcoef(const NDArray&, const CovOptions& = {});

}  // namespace ndx
