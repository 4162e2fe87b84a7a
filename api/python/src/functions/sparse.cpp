// The submodule sparse.
#include "ndx/sparse.hpp"

#include "bridge/subscripts.hpp"
#include "functions/families.hpp"
#include "ndx/mtx.hpp"

namespace ndx::python {

using sparse::Coo;
using sparse::Csr;

NDX_CLASS(Coo, "ndx._core._sparse.Coo");
NDX_CLASS(Csr, "ndx._core._sparse.Csr");
NDX_CHOICE(sparse::Symmetry, {"general", general}, {"symmetric", symmetric},
           {"skew_symmetric", skew_symmetric}, {"hermitian", hermitian});

inline void weigh(Work& work, const Coo& array) { work.multiply(array.nnz()); }
inline void weigh(Work& work, const Csr& matrix) {
  work.multiply(matrix.nnz() + matrix.shape()[0]);
}

/// A sparse array of either form, a dense one or a number.
struct Mixed {
  /// Unless it is dense.
  Coo as_coo() const {
    return given.index() == 0 ? std::get<Coo>(given) : Coo(std::get<Csr>(given));
  }

  std::variant<Coo, Csr, Value> given;
};
template <>
struct Parameter<Mixed> {
  static std::string type() { return "Coo | Csr | ndx.typing.ArrayLike"; }
  static Mixed read(nb::handle object, const Place& place) {
    if (nb::isinstance<Coo>(object)) return {Parameter<Coo>::read(object, place)};
    if (nb::isinstance<Csr>(object)) return {Parameter<Csr>::read(object, place)};
    return {Parameter<Value>::read(object, place)};
  }
};
inline void weigh(Work& work, const Mixed& mixed) {
  std::visit([&](const auto& each) { weigh(work, each); }, mixed.given);
}

/// Its form depends on the operands, so the stubs leave it open.
using Outcome = std::variant<Coo, Csr, NDArray>;
NDX_RESULT(Outcome, "typing.Any",
           std::visit([](auto& each) { return object_for(std::move(each)); }, value));

namespace {

/// A binary operator. `dense` takes the Value, and `both` two sparse arrays of one form.
template <class S>
void define_operator(const Scope& type, const char* name, const char* doc, auto dense, auto both) {
  type.def(text(name, "(self, other)"), doc,
           [dense, both](const S& self, const Mixed& other) -> Outcome {
             if (const auto* value = std::get_if<Value>(&other.given)) return dense(self, *value);
             if (const auto* same = std::get_if<S>(&other.given)) return both(self, *same);
             return both(Coo(self), other.as_coo());
           });
}

template <class S>
void define_arithmetic(const Scope& type) {
  using V = const Value&;
  define_operator<S>(
      type, "__add__", "Sparse with a sparse array, and otherwise dense.",
      [](const S& a, V b) { return Coo(a) + array_of(b); },
      [](const auto& a, const auto& b) { return a + b; });
  define_operator<S>(
      type, "__sub__", "Sparse with a sparse array, and otherwise dense.",
      [](const S& a, V b) { return Coo(a) - array_of(b); },
      [](const auto& a, const auto& b) { return a - b; });
  define_operator<S>(
      type, "__mul__", "Element by element; sparse.",
      [](const S& a, V b) { return a * Operand(b); },
      [](const auto& a, const auto& b) { return a * b; });
  define_operator<S>(
      type, "__matmul__", "The matrix product: a Csr with a sparse array, and otherwise dense.",
      [](const S& a, V b) { return matmul(a, array_of(b)); },
      [](const auto& a, const auto& b) { return matmul(a, b); });
  type.def("__truediv__(self, other)", "Divides the stored entries.",
           [](const S& a, V b) { return a / Operand(b); });
  type.def("__neg__(self)", "Negates them.", [](const S& a) { return -a; });
  type.def("__radd__(self, other)", "The dense sum.", [](const S& a, In b) { return b + Coo(a); });
  type.def("__rsub__(self, other)", "The dense difference.",
           [](const S& a, In b) { return b - Coo(a); });
  type.def("__rmul__(self, other)", "Scales the stored entries.",
           [](const S& a, V b) { return Operand(b) * a; });
  type.def("__rmatmul__(self, other)", "The dense product.",
           [](const S& a, In b) { return matmul(b, a); });
}

/// An element for an integer on each axis, a Csr for the slices of one, and otherwise a Coo.
template <class S>
Outcome part_of(const S& self, const std::vector<Subscript>& key) {
  const auto count = [&](Subscript::Kind kind) {
    return std::ranges::count(key, kind, &Subscript::kind);
  };
  if constexpr (std::is_same_v<S, Csr>) {
    if (key.size() <= 2 && count(Subscript::Kind::range) == std::ssize(key))
      return self(key.empty() ? Range() : key[0].range, key.size() < 2 ? Range() : key[1].range);
  }
  Coo part = self(std::span(key));
  if (part.rank() == 0) return part.to_dense();
  return part;
}

template <class S>
void define_common(const Scope& type, const char* name) {
  using Self = const S&;
  // So that NumPy's arrays leave their operators to these classes.
  type.object().attr("__array_ufunc__") = nb::none();
  type.property("shape", "The size of each axis.", [](Self self) -> Shape { return self.shape(); });
  type.property("ndim", "The number of axes.", [](Self self) { return self.rank(); });
  type.property("dtype", "The type of the stored values.", [](Self self) { return self.dtype(); });
  type.property("nnz", "The number of stored entries.", [](Self self) { return self.nnz(); });
  type.property("values", "The stored values, read-only.",
                [](Self self) -> NDArray { return self.values(); });
  type.property("T", "The array with the axes reversed.",
                [](Self self) { return unlocked_if(true, [&] { return self.transpose(); }); });
  type.def("with_values(self, values)", "The same entries with other values.",
           [](Self self, In values) { return self.with_values(values); });
  type.def("astype(self, dtype)", "The values converted.",
           [](Self self, DType dtype) { return self.astype(dtype); });
  type.def("without_zeros(self)", "The same without its stored zeros.",
           [](Self self) { return self.without_zeros(); });
  type.slow("to_dense(self)", "A new dense array.", [](Self self) { return self.to_dense(); });
  type.def("sum(self, axis=None, keepdims=False)", "The dense sum over axes.",
           [](Self self, const Axes& axes, bool keepdims) { return sum(self, axes, {keepdims}); });
  type.def("diagonal(self, offset=0)", "A dense copy of a diagonal.",
           [](Self self, Index offset) { return diagonal(self, offset); });
  type.quick("__getitem__(self, key)", "The part that integers, slices, None and ... select.",
             [](Self self, nb::handle key) {
               const std::vector<Subscript> subscripts = basic_subscripts(key);
               const Unlocked unlocked(self.nnz() >= Work::long_count);
               return part_of(self, subscripts);
             });
  type.quick("__repr__(self)", "Its shape, dtype and number of entries.", [name](Self self) {
    return text("<ndx.sparse.", name, " of shape ", self.shape(), " with ", self.nnz(),
                " entries of ", self.dtype(), ">");
  });
  define_arithmetic<S>(type);
}

[[noreturn]] void refuse_parts(const char* name, const char* parts) {
  refuse(PyExc_TypeError, name, "some of its parts are missing; give a dense array alone, or ",
         parts);
}

void define_coo(const Scope& type) {
  type.constructor(
      "values, indices=None, shape=None",
      "From a dense array, or from values (nnz,) and indices (nnz, ndim). Duplicates sum.",
      [](In values, MaybeArray indices, const std::optional<Shape>& shape) {
        const Unlocked unlocked(is_long(values));
        if (indices && shape) return Coo(values, *indices, *shape);
        if (indices || shape) refuse_parts("Coo", "values, indices and a shape");
        return Coo(values);
      });
  type.property("indices", "The coordinates of the entries, read-only.",
                [](const Coo& self) -> NDArray { return self.indices(); });
  type.def("permute(self, axes)", "The array with the axes in that order.",
           [](const Coo& self, const Axes& axes) { return self.permute(axes); });
  type.slow("to_csr(self)", "The same matrix by rows.",
            [](const Coo& self) { return self.to_csr(); });
  type.quick("__reduce__(self)", "Pickles its parts.", [](const Coo& self) -> nb::object {
    return nb::make_tuple(nb::type<Coo>(),
                          object_for(std::tuple(self.values(), self.indices(), self.shape())));
  });
  define_common<Coo>(type, "Coo");
}

void define_csr(const Scope& type) {
  type.constructor(
      "values, columns=None, pointers=None, shape=None",
      "From a dense matrix, or from SciPy's data, indices, indptr and shape.",
      [](In values, MaybeArray columns, MaybeArray pointers, const std::optional<Shape>& shape) {
        const Unlocked unlocked(is_long(values));
        if (columns && pointers && shape) return Csr(values, *columns, *pointers, *shape);
        if (columns || pointers || shape)
          refuse_parts("Csr", "values, columns, pointers and a shape");
        return Csr(values);
      });
  type.property("columns", "The columns of the entries, read-only.",
                [](const Csr& self) -> NDArray { return self.columns(); });
  type.property("pointers", "Where each row starts, and then nnz.",
                [](const Csr& self) -> NDArray { return self.pointers(); });
  type.def("to_coo(self)", "The same matrix by coordinates.",
           [](const Csr& self) { return self.to_coo(); });
  type.quick("__reduce__(self)", "Pickles its parts.", [](const Csr& self) -> nb::object {
    return nb::make_tuple(nb::type<Csr>(), object_for(std::tuple(self.values(), self.columns(),
                                                                 self.pointers(), self.shape())));
  });
  define_common<Csr>(type, "Csr");
}

}  // namespace

void define_sparse(const Scope& parent) {
  const Scope m = parent.submodule("_sparse", "The compiled part of ndx.sparse.");
  define_coo(Scope(nb::class_<Coo>(
      m.object(), "Coo", "A sparse array of any rank, by coordinates. It never changes.")));
  define_csr(Scope(nb::class_<Csr>(
      m.object(), "Csr",
      "A matrix in compressed sparse rows: the form for products. It never changes.")));
  m.def("load_mtx(path)", "The matrix in a Matrix Market file.",
        [](Path path) { return sparse::load_mtx(path); });
  m.slow("parse_mtx(text)", "The same, from text.",
         [](const std::string& source) { return sparse::parse_mtx(source); });
  m.def("load_mtx_dense(path)", "The same as a dense array.",
        [](Path path) { return sparse::load_mtx_dense(path); });
  m.def("save_mtx(path, x, symmetry='general', pattern=False, comment='')",
        "Writes a sparse or dense matrix.",
        [](Path path, const Mixed& x, sparse::Symmetry symmetry, bool pattern,
           const std::string& comment) {
          const sparse::SaveMtxOptions options{symmetry, pattern, comment};
          if (const auto* value = std::get_if<Value>(&x.given))
            return sparse::save_mtx(path, array_of(*value), options);
          sparse::save_mtx(path, x.as_coo(), options);
        });
}

}  // namespace ndx::python
