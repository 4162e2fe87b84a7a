// Sorting, searching, sets, quantiles and histograms.
#include "functions/families.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/sets.hpp"
#include "ndx/sorting.hpp"
#include "ndx/statistics.hpp"

namespace ndx::python {

NDX_CHOICE(SearchSide, {"left", left}, {"right", right});
NDX_CHOICE(QuantileMethod, {"linear", linear}, {"lower", lower}, {"higher", higher},
           {"nearest", nearest}, {"midpoint", midpoint});

namespace {

void define_sorts(const Scope& m) {
  const auto define =
      [&](const char* name, const char* doc,
          NDArray (*sorter)(const NDArray&, int, SortOptions)) -> const Definition& {
    return m.def(text(name, "(x, axis=-1, kind=None, descending=False, stable=True)"), doc,
                 [sorter](In x, MaybeAxis axis, const std::optional<std::string>&, bool descending,
                          std::optional<bool>) {
                   return sorter(flat_unless(axis, x), axis.value_or(0), {descending});
                 });
  };
  define("sort", "A sorted copy. NaN is the greatest value.", sort);
  as_method(define("argsort",
                   "The indices that sort. It is stable, whatever `kind` and `stable` say.",
                   argsort));
  array_methods().def(
      "sort(self, axis=-1, descending=False)", "Sorts along an axis, in place.",
      [](In self, int axis, bool descending) { sort_in_place(self, axis, {descending}); });
  m.def("sort_in_place(target, kept=None, descending=False)",
        "Sorts each tensor over the kept axes, or the whole array.",
        [](const Target& target, const Axes& kept, bool descending) {
          sort_in_place(target.array, kept, {descending});
        });
  m.def("lexsort(keys, axis=-1)",
        "The indices that sort by the last key, and then by those before it.",
        [](InList keys, int axis) { return lexsort(keys, axis); });
  m.def("top_k(x, k, axis=-1, largest=True)",
        "The k greatest or least values along an axis, and their indices.",
        [](In x, Index k, int axis, bool largest) {
          const TopK found = top_k(x, k, axis, {largest});
          return record<"TopK">(found.values, found.indices);
        });
  m.def("searchsorted(x1, x2, side='left', sorter=None)",
        "Where each of x2 would go in the ascending vector x1.",
        [](In sorted, const Value& values, SearchSide side, MaybeArray sorter) {
          return sorter ? searchsorted(sorted, values, side, *sorter)
                        : searchsorted(sorted, values, side);
        });
  m.def("digitize(x, bins, right=False)", "For each element, how many of the edges it has passed.",
        [](In x, In bins, bool right) { return digitize(x, bins, {right}); });
}

void define_sets(const Scope& m) {
  m.def("isin(x1, x2, assume_unique=False, invert=False)",
        "Whether each element of x1 is among those of x2.",
        [](In elements, In candidates, bool, bool is_inverted) {
          return is_inverted ? !isin(elements, candidates) : isin(elements, candidates);
        });
  m.def("_unique(x)", "See unique.", [](In x) { return unique(x); });
  m.def("unique_values(x)", "The distinct values, ascending. Each NaN is distinct.",
        [](In x) { return unique_counts(x).values; });
  m.def("unique_counts(x)", "The distinct values, and how often each occurs.", [](In x) {
    const UniqueCounts found = unique_counts(x);
    return record<"UniqueCountsResult">(found.values, found.counts);
  });
  m.def("unique_inverse(x)", "The distinct values, and for each element the index of its own.",
        [](In x) {
          const UniqueAll found = unique_all(x);
          return record<"UniqueInverseResult">(found.values, found.inverse_indices);
        });
  m.def("unique_all(x)", "The distinct values, their first places, the inverse and the counts.",
        [](In x) {
          const UniqueAll found = unique_all(x);
          return record<"UniqueAllResult">(found.values, found.indices, found.inverse_indices,
                                           found.counts);
        });
  const auto define = [&](const char* name, const char* doc, NDArray (*combine)(In, In)) {
    m.def(text(name, "(a, b)"), doc, [combine](In a, In b) { return combine(a, b); });
  };
  define("union1d", "The distinct values in either array.", union1d);
  define("intersect1d", "The distinct values in both.", intersect1d);
  define("setdiff1d", "The distinct values in a but not in b.", setdiff1d);
  define("setxor1d", "The distinct values in just one.", setxor1d);
}

void define_quantiles(const Scope& m) {
  using Make = NDArray (*)(In, const Quantiles&, const Axes&, QuantileOptions);
  const auto define = [&](const char* name, const char* doc, Make make) {
    m.def(text(name, "(x, q, axis=None, method='linear', keepdims=False)"), doc,
          [make](In x, In q, const Axes& axes, QuantileMethod method, bool keepdims) {
            return make(x, q, axes, {method, keepdims});
          });
  };
  define("quantile", "The value below which the fraction q of the values lies.", quantile);
  define("nanquantile", "The quantile, skipping NaN.", nanquantile);
}

Index count_of_bins(const NDArray& bins) {
  if (!is_integer(bins.dtype()))
    fail<DTypeError>("histogram", "the number of bins is ", bins.dtype(),
                     "; give an integer, or the edges");
  return bins.item<Index>();
}

using Ends = std::pair<double, double>;

void define_histograms(const Scope& m) {
  m.def("histogram(x, bins=10, range=None, density=False, weights=None)",
        "The counts in so many equal bins or between edges, and the edges.",
        [](In x, In bins, const std::optional<std::pair<Scalar, Scalar>>& ends, bool density,
           MaybeArray weights) {
          const HistogramOptions options{ends, weights, density};
          const Histogram found = bins.rank() == 0 ? histogram(x, count_of_bins(bins), options)
                                                   : histogram(x, bins, options);
          return std::tuple(found.counts, found.edges);
        });
  m.def("histogram2d(x, y, bins=10, range=None, density=False, weights=None)",
        "The counts of points, and both edges. `bins` is a count or edges, or a pair of either.",
        [](In x, In y, const std::variant<std::vector<NDArray>, NDArray>& bins,
           const std::optional<std::pair<Ends, Ends>>& ends, bool density, MaybeArray weights) {
          Histogram2dOptions options{.weights = weights, .density = density};
          if (ends) std::tie(options.x_range, options.y_range) = *ends;
          std::vector<NDArray> both =
              bins.index() == 0 ? std::get<0>(bins) : std::vector(2, std::get<1>(bins));
          if (both.size() != 2) both = std::vector(2, stack(both));
          const Histogram2d found =
              both[0].rank() == 0 && both[1].rank() == 0
                  ? histogram2d(x, y, Shape{count_of_bins(both[0]), count_of_bins(both[1])},
                                options)
                  : histogram2d(x, y, both[0], both[1], options);
          return std::tuple(found.counts, found.x_edges, found.y_edges);
        });
  m.def("bincount(x, weights=None, minlength=0)", "How often each of 0, 1, 2... occurs.",
        [](In x, MaybeArray weights, Index minlength) {
          return bincount(x, {weights, minlength});
        });
}

}  // namespace

void define_order(const Scope& m) {
  define_sorts(m);
  define_sets(m);
  define_quantiles(m);
  define_histograms(m);
}

}  // namespace ndx::python
