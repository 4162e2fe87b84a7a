// Reductions and scans.
#include "ndx/reductions.hpp"

#include "functions/families.hpp"
#include "ndx/averaging.hpp"
#include "ndx/numeric.hpp"
#include "ndx/scans.hpp"
#include "ndx/statistics.hpp"

namespace ndx::python {
namespace {

template <class Options>
struct Reducer {
  const char* name;
  const char* doc;
  NDArray (*make)(const NDArray&, const Axes&, Options);
  void (*write)(const NDArray&, const Axes&, Destination, Options);
  bool is_method = false;
};

#define NDX_ROW(name, function, doc, ...) \
  { name, doc, function, function, __VA_ARGS__ }

constexpr Reducer<ReduceOptions> totals[] = {
    NDX_ROW("sum", sum, "The sum. Integers and booleans give 64 bits.", true),
    NDX_ROW("prod", prod, "The product.", true),
    NDX_ROW("mean", mean, "The mean.", true),
    NDX_ROW("nansum", nansum, "The sum, skipping NaN."),
    NDX_ROW("nanprod", nanprod, "The product, skipping NaN."),
    NDX_ROW("nanmean", nanmean, "The mean, skipping NaN."),
};

constexpr Reducer<ReduceOptions> plain_reducers[] = {
    NDX_ROW("min", min, "The least value, or NaN if there is one.", true),
    NDX_ROW("max", max, "The greatest value, or NaN if there is one.", true),
    NDX_ROW("argmin", argmin, "Where the first least value is.", true),
    NDX_ROW("argmax", argmax, "Where the first greatest value is.", true),
    NDX_ROW("all", all_of, "Whether every value is non-zero.", true),
    NDX_ROW("any", any_of, "Whether any value is non-zero.", true),
    NDX_ROW("count_nonzero", count_nonzero, "How many values are non-zero."),
    NDX_ROW("logsumexp", logsumexp, "log(sum(exp(x))), without overflow."),
    NDX_ROW("nanmin", nanmin, "The least value, skipping NaN."),
    NDX_ROW("nanmax", nanmax, "The greatest value, skipping NaN."),
    NDX_ROW("nanargmin", nanargmin, "argmin, skipping NaN."),
    NDX_ROW("nanargmax", nanargmax, "argmax, skipping NaN."),
};

constexpr Reducer<ReduceOptions> medians[] = {
    NDX_ROW("median", median, "The median. It never overwrites its input."),
    NDX_ROW("nanmedian", nanmedian, "The median, skipping NaN."),
};

constexpr Reducer<VarOptions> spreads[] = {
    NDX_ROW("var", var, "The variance. Its divisor is the count less `ddof` or `correction`.",
            true),
    NDX_ROW("std", stddev, "The square root of the variance.", true),
    NDX_ROW("nanvar", nanvar, "The variance, skipping NaN."),
    NDX_ROW("nanstd", nanstddev, "The standard deviation, skipping NaN."),
};

#undef NDX_ROW

template <class Options>
Written reduced(const Reducer<Options>& f, In x, const Axes& axes, const Out& out,
                Options options) {
  return with_out(
      out, [&] { return f.make(x, axes, options); },
      [&](In target) { f.write(x, axes, target, options); });
}

/// Gives a result that is already made, or copies it to `out`.
Written delivered(std::string_view operation, NDArray result, const Out& out) {
  if (out && out->array.shape() != result.shape()) {
    fail<ShapeError>(operation, "the result has shape ", result.shape(), " and out ",
                     out->array.shape(), "; they must agree");
  }
  if (out && !can_cast(result.dtype(), out->array.dtype(), Casting::same_kind)) {
    fail<DTypeError>(operation, "the result is ", result.dtype(), " and out ", out->array.dtype(),
                     "; give an out of the result's kind");
  }
  return with_out(
      out, [&] { return std::move(result); }, [&](In target) { target.assign(result); });
}

void define_reducers(const Scope& m) {
  for (const auto& f : totals) {
    const Definition& made = m.def(
        text(f.name, "(x, axis=None, dtype=None, out=None, keepdims=False)"), f.doc,
        [&f](In x, const Axes& axes, MaybeDType dtype, const Out& out, bool keepdims) {
          if (!dtype) return reduced(f, x, axes, out, {keepdims});
          return delivered(f.name, detail::reduce_as(*dtype, f.make, x, axes, {keepdims}), out);
        });
    if (f.is_method) as_method(made);
  }
  for (const auto& f : plain_reducers) {
    const Definition& made = m.def(text(f.name, "(x, axis=None, out=None, keepdims=False)"), f.doc,
                                   [&f](In x, const Axes& axes, const Out& out, bool keepdims) {
                                     return reduced(f, x, axes, out, {keepdims});
                                   });
    if (f.is_method) as_method(made);
  }
  for (const auto& f : medians) {
    m.def(text(f.name, "(x, axis=None, out=None, overwrite_input=False, keepdims=False)"), f.doc,
          [&f](In x, const Axes& axes, const Out& out, bool, bool keepdims) {
            return reduced(f, x, axes, out, {keepdims});
          });
  }
  for (const auto& f : spreads) {
    const Definition& made = m.def(
        text(f.name, "(x, axis=None, dtype=None, out=None, ddof=0, keepdims=False, correction=0)"),
        f.doc,
        [&f](In x, const Axes& axes, MaybeDType dtype, const Out& out, double ddof, bool keepdims,
             double correction) {
          if (ddof != 0 && correction != 0)
            fail<ValueError>(f.name, "ddof is ", ddof, " and correction ", correction,
                             "; give one of them");
          // A real dtype sets the precision alone, and loses no imaginary part.
          if (dtype && is_complex(x.dtype())) dtype = promote_types(*dtype, DType::complex64);
          return reduced(f, with_dtype(x, dtype), axes, out, {ddof + correction, keepdims});
        });
    if (f.is_method) as_method(made);
  }
  m.def("ptp(x, axis=None, keepdims=False)", "The greatest value less the least.",
        [](In x, const Axes& axes, bool keepdims) { return ptp(x, axes, {keepdims}); });
}

void define_scans(const Scope& m) {
  using Scan = NDArray (*)(const NDArray&, int, const ScanOptions&);
  const auto define = [&](const char* name, const char* standard_name, const char* doc, Scan scan,
                          NDArray (*skipping)(const NDArray&, int)) {
    as_method(m.def(text(name, "(x, axis=None, dtype=None, out=None)"),
                    text(doc, " along an axis, or in C order.").c_str(),
                    [name, scan](In x, MaybeAxis axis, MaybeDType dtype, const Out& out) {
                      return delivered(
                          name, scan(flat_unless(axis, x), axis.value_or(0), {.dtype = dtype}),
                          out);
                    }));
    m.def(text(standard_name, "(x, axis=None, dtype=None, include_initial=False)"),
          text(doc, " along an axis, which only a vector may leave out.").c_str(),
          [standard_name, scan](In x, MaybeAxis axis, MaybeDType dtype, bool include_initial) {
            if (!axis && x.rank() > 1)
              fail<ValueError>(standard_name, "the array has shape ", x.shape(), "; give an axis");
            return scan(flat_unless(axis, x), axis.value_or(0), {dtype, include_initial});
          });
    m.def(text("nan", name, "(x, axis=None)"), text(doc, ", skipping NaN.").c_str(),
          [skipping](In x, MaybeAxis axis) {
            return skipping(flat_unless(axis, x), axis.value_or(0));
          });
  };
  define("cumsum", "cumulative_sum", "The running sum", cumsum, nancumsum);
  define("cumprod", "cumulative_prod", "The running product", cumprod, nancumprod);
  m.def("diff(x, n=1, axis=-1, prepend=None, append=None)",
        "Each element less the one before it, n times over.",
        [](In x, int n, int axis, MaybeArray prepend, MaybeArray append) {
          return diff(x, n, axis, {prepend, append});
        });
}

void define_averages(const Scope& m) {
  m.slow("average_and_propagate(arrays)",
         "The element-wise mean of the arrays, which each of them then becomes.",
         [](const std::vector<Target>& targets) {
           std::vector<NDArray> arrays;
           arrays.reserve(targets.size());
           for (const Target& target : targets) arrays.push_back(target.array);
           return average_and_propagate(arrays);
         });
  m.def("accumulate(target, arrays)", "Adds all the arrays onto the target.",
        [](const Target& target, InList arrays) { accumulate(target.array, arrays); });
}

}  // namespace

void define_reductions(const Scope& m) {
  define_reducers(m);
  define_scans(m);
  define_averages(m);
}

}  // namespace ndx::python
