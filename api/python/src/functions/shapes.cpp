// Views, joins, copies in other arrangements, and picks by index.
#include "functions/families.hpp"
#include "ndx/arranging.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/products.hpp"
#include "ndx/selection.hpp"
#include "ndx/tensors.hpp"
#include "ndx/views.hpp"
#include "ndx/wrap.hpp"

namespace ndx::python {

NDX_CHOICE(PadMode, {"constant", constant}, {"edge", edge}, {"reflect", reflect},
           {"symmetric", symmetric}, {"wrap", wrap});
NDX_CHOICE(GridIndexing, {"xy", xy}, {"ij", ij});
NDX_CHOICE(ScatterOp, {"add", add}, {"subtract", subtract}, {"multiply", multiply},
           {"divide", divide}, {"reverse_subtract", reverse_subtract},
           {"reverse_divide", reverse_divide}, {"assign", assign});

namespace {

void define_views(const Scope& m) {
  m.def("reshape(x, shape, order='C', copy=None)",
        "The same elements in another shape: a view if the strides and `copy` allow.",
        [](In x, const Shape& shape, Order order, std::optional<bool> copy) {
          if (copy == true) return x.copy(order).reshape(shape, order);
          return copy == false ? x.reshape_view(shape, order) : x.reshape(shape, order);
        });
  as_method(m.def("ravel(x, order='C')", "The elements as a vector: a view if they are contiguous.",
                  [](In x, Order order) { return x.ravel(order); }));
  m.quick("permute_dims(x, axes=None)", "The view with the axes in that order, or reversed.",
          [](In x, const Axes& axes) { return axes.is_all() ? x.transpose() : x.permute(axes); });
  m.quick("matrix_transpose(x)", "The view with the last two axes exchanged.",
          [](In x) { return matrix_transpose(x); });
  as_method(m.quick(
      "squeeze(x, axis=None)", "The view without these axes of size 1, or without any.",
      [](In x, const Axes& axes) { return axes.is_all() ? squeeze(x) : squeeze(x, axes); }));
  m.quick("expand_dims(x, axis=0)", "The view with new axes of size 1 at these places.",
          [](In x, const Axes& axes) { return expand_dims(x, axes); });
  as_method(m.quick("swapaxes(x, axis1, axis2)", "The view with two axes exchanged.",
                    [](In x, int a, int b) { return swapaxes(x, a, b); }));
  m.quick("moveaxis(x, source, destination)", "The view with axes moved.",
          [](In x, const Axes& from, const Axes& to) { return moveaxis(x, from, to); });
  m.quick("flip(x, axis=None)", "The view that runs backwards along these axes.",
          [](In x, const Axes& axes) { return flip(x, axes); });
  m.quick("rot90(x, k=1, axes=(0,1))", "The view after quarter turns.",
          [](In x, int turns, const Axes& plane) { return rot90(x, turns, plane); });
  as_method(m.quick("diagonal(x, offset=0, axis1=0, axis2=1)",
                    "The view of a diagonal, which may be written.",
                    [](In x, Index offset, int a, int b) { return diagonal(x, offset, a, b); }));
  m.quick("broadcast_to(x, shape)", "The read-only view that repeats x to fill a shape.",
          [](In x, const Shape& shape) { return broadcast_to(x, shape); });
  m.quick("_broadcast_arrays(arrays)", "See broadcast_arrays.",
          [](InList arrays) { return broadcast_arrays(arrays); });
  m.quick("_broadcast_shapes(a, b)", "See broadcast_shapes.",
          [](const Shape& a, const Shape& b) { return broadcast_shapes(a, b); });
  m.quick("sliding_window_view(x, window_shape, axis=None)",
          "The read-only view of every position of a window.",
          [](In x, const Shape& window, const Axes& axes) {
            return sliding_window_view(x, window, axes);
          });
  m.quick("as_strided(x, shape, strides, offset=0)",
          "A checked view of a contiguous array. Strides count elements.",
          [](In x, const Shape& shape, const Shape& strides, Index offset) {
            return as_strided(x, shape, strides, offset);
          });
  m.quick("align(y, x, axes)",
          "The view of y that broadcasts against x, with its axes on these of x.",
          [](In y, In x, const Axes& axes) { return align(y, x, axes); });
  m.def("shares_memory(a, b)", "Whether the two have an element's memory in common.",
        [](In a, In b) { return shares_memory(a, b); });
}

void define_joins(const Scope& m) {
  m.def("concat(arrays, axis=0)", "Joins arrays along an axis, or with None their elements.",
        [](InList arrays, MaybeAxis axis) {
          return axis ? concat(arrays, *axis) : to_flattened(arrays);
        });
  m.def("stack(arrays, axis=0)", "Joins arrays of one shape along a new axis.",
        [](InList arrays, int axis) { return stack(arrays, axis); });
  m.def("hstack(arrays)", "Joins along axis 1, or vectors end to end.",
        [](InList arrays) { return hstack(arrays); });
  m.def("vstack(arrays)", "Joins along axis 0; a vector is a row.",
        [](InList arrays) { return vstack(arrays); });
  m.def("column_stack(arrays)", "Joins along axis 1; a vector is a column.",
        [](InList arrays) { return column_stack(arrays); });
  m.def("to_flattened(arrays, order='C')", "One vector of all their elements.",
        [](InList arrays, Order order) { return to_flattened(arrays, order); });
  m.def("append_bias(arrays)", "The vectors end to end, and then a 1.",
        [](InList arrays) { return append_bias(arrays); });
  m.quick("unstack(x, axis=0)", "The views at each index of an axis.",
          [](In x, int axis) { return unstack(x, axis); });
  const auto define_split = [&](const char* name, const char* doc,
                                ArrayList (*by_count)(Viewed, Index, int)) {
    m.quick(text(name, "(x, indices_or_sections, axis=0)"), doc,
            [by_count](In x, In cuts, int axis) -> std::vector<NDArray> {
              if (!is_integer(cuts.dtype()) && cuts.size() > 0)
                fail<DTypeError>("split", "the cuts are ", cuts.dtype(), "; give integers");
              return cuts.rank() == 0 ? by_count(x, cuts.item<Index>(), axis)
                                      : split(x, cuts.to_vector<Index>(), axis);
            });
  };
  define_split("split", "So many equal views along an axis, or those between the indices.", split);
  define_split("array_split", "As split, but the views may differ in size by one.", array_split);
}

PadWidths pad_widths(const NDArray& given, int rank) {
  if (!is_integer(given.dtype()))
    fail<DTypeError>("pad", "the widths are ", given.dtype(), "; give integers");
  const std::vector<Index> flat = broadcast_to(given, {rank, 2}).to_vector<Index>();
  std::vector<std::pair<Index, Index>> pairs(rank);
  for (int axis = 0; axis < rank; ++axis) pairs[axis] = {flat[2 * axis], flat[2 * axis + 1]};
  return pairs;
}

void define_arrangements(const Scope& m) {
  as_method(m.slow("repeat(x, repeats, axis=None)",
                   "Each slice along an axis so many times in a row.",
                   [](In x, In counts, MaybeAxis axis) {
                     const NDArray source = flat_unless(axis, x);
                     return counts.rank() == 0 && is_integer(counts.dtype())
                                ? repeat(source, counts.item<Index>(), axis.value_or(0))
                                : repeat(source, counts, axis.value_or(0));
                   }));
  m.def("tile(x, repetitions)", "The whole array, repeated along each axis.",
        [](In x, const Shape& repeats) { return tile(x, repeats); });
  m.def("roll(x, shift, axis=None)",
        "The elements moved along axes, or in C order; they wrap around.",
        [](In x, const Shape& shifts, const Axes& axes) {
          return axes.is_all() ? roll(x.ravel(), shifts, 0).reshape(x.shape())
                               : roll(x, shifts, axes);
        });
  m.slow("pad(x, pad_width, mode='constant', constant_values=0)", "The array with borders.",
         [](In x, In widths, PadMode mode, const Scalar& value) {
           return pad(x, pad_widths(widths, x.rank()), mode, value);
         });
  m.slow("diag(x, k=0)", "The matrix with a vector on diagonal k, or the view of a matrix's.",
         [](In x, Index k) { return diag(x, k); });
  m.def("tril(x, k=0)", "A copy with zeros above diagonal k.",
        [](In x, Index k) { return tril(x, k); });
  m.def("triu(x, k=0)", "A copy with zeros below diagonal k.",
        [](In x, Index k) { return triu(x, k); });
  m.slow("_meshgrid(arrays, indexing)", "See meshgrid.",
         [](InList arrays, GridIndexing indexing) { return meshgrid(arrays, indexing); });
  m.def("moving_windows(x, rows, columns, flat=False, rotations=False)",
        "Copies of the consecutive runs of rows x columns elements.",
        [](In x, Index rows, Index columns, bool flat, bool rotations) {
          return moving_windows(x, rows, columns, {flat, rotations});
        });
}

void define_picks(const Scope& m) {
  as_method(m.def("take(x, indices, axis=None)",
                  "The slices at the indices along an axis, or the elements in C order.",
                  [](In x, In indices, MaybeAxis axis) {
                    return axis ? take(x, indices, *axis) : take(x, indices);
                  }));
  m.def("take_along_axis(x, indices, axis=-1)",
        "From each line, the elements that the same line of the indices names.",
        [](In x, In indices, MaybeAxis axis) {
          return take_along_axis(flat_unless(axis, x), indices, axis.value_or(0));
        });
  m.def("put(target, indices, values)",
        "Writes to the elements at the indices, counted in C order.",
        [](const Target& target, In indices, const Value& values) {
          put(target.array, indices, values);
        });
  m.def("put_along_axis(target, indices, values, axis)",
        "Writes to the elements that take_along_axis reads.",
        [](const Target& target, In indices, const Value& values, int axis) {
          put_along_axis(target.array, indices, values, axis);
        });
  as_method(m.def("nonzero(x)", "The indices of the non-zero elements, as a vector for each axis.",
                  [](In x) { return nonzero(x); }));
  m.def("argwhere(x)", "The indices of the non-zero elements, as a row for each.",
        [](In x) { return argwhere(x); });
  m.def("flatnonzero(x)", "The positions of the non-zero elements in C order.",
        [](In x) { return flatnonzero(x); });
  m.def("unravel_index(indices, shape)", "The indices of positions that are counted in C order.",
        [](In positions, const Shape& shape) { return unravel_index(positions, shape); });
  m.def("_ix(vectors)", "See ix_.", [](InList vectors) { return ix_(vectors); });
}

void define_tensors(const Scope& m) {
  array_methods().quick(
      "tensor_along_dimension(self, i, kept)",
      "The view over the kept axes at position i of the others.",
      [](In self, Index i, const Axes& kept) { return self.tensor_along_dimension(i, kept); });
  array_methods().quick(
      "tensors_along_dimension(self, kept)", "How many such views there are.",
      [](In self, const Axes& kept) { return self.tensors_along_dimension(kept); });
  m.quick("vector_along_dimension(x, i, axis)", "The view of the ith line along an axis.",
          [](In x, Index i, int axis) { return vector_along_dimension(x, i, axis); });
  m.def("tear(x, kept)", "Copies of all the tensors over the kept axes.",
        [](In x, const Axes& kept) { return tear(x, kept); });
  m.def("pull_rows(x, axis, indices, order='C')",
        "A copy of the listed rows (axis 1) or columns (0).",
        [](In x, int axis, const std::vector<Index>& indices, Order order) {
          return pull_rows(x, axis, indices, order);
        });
  m.def("scatter_update(op, target, indices, updates, kept)",
        "Combines tensors of the target with updates; repeats accumulate.",
        [](ScatterOp op, const Target& target, In indices, In updates, const Axes& kept) {
          scatter_update(op, target.array, indices, updates, kept);
        });
}

}  // namespace

void define_shapes(const Scope& m) {
  define_views(m);
  define_joins(m);
  define_arrangements(m);
  define_picks(m);
  define_tensors(m);
}

}  // namespace ndx::python
