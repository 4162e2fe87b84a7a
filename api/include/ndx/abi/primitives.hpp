/// \file
/// The primitives, of which every dense operation is made, and how a backend offers them. Since
/// ABI 1.2.
///
/// A task is a primitive, its attributes, and arrays that exist already. The attributes are the
/// struct that the table names; its comment says what the arrays are. For every primitive:
/// - The arguments are legal: ndx has checked shapes and dtypes. Any array may be empty, and may
///   have any strides. An output has no element twice.
/// - No output overlaps another, or an input, unless the table says `in_place`.
/// - A backend may decline any task, and must decline one with an enumerator that it does not know.
/// - A backend that meets bad values, such as an index out of range or a singular matrix, declines
///   too. ndx then runs the task itself and reports the error, which is so the same everywhere.
/// - A backend that declines leaves the outputs as they were; only a factorisation may have written
/// some.
#pragma once

#include "ndx/abi/dtype.hpp"
#include "ndx/abi/types.hpp"

namespace ndx::abi {

/// How a primitive treats its outputs.
enum class Writes : std::int32_t {
  apart,     ///< it writes every element
  in_place,  ///< the same, and an input may be the very same elements as the output
  updates,   ///< it reads them too, or leaves some as they are
};

/// X(id, name, attributes, writes). The attributes are in ndx/abi/primitives/.
#define NDX_PRIMITIVES(X)                         \
  /* elements.hpp */                              \
  X(0, copy, CopyElements, in_place)              \
  X(1, map, Map, in_place)                        \
  /* generation.hpp */                            \
  X(2, iota, Iota, apart)                         \
  X(3, random, Random, apart)                     \
  /* axes.hpp */                                  \
  X(4, reduce, Reduce, apart)                     \
  X(5, scan, Scan, apart)                         \
  X(6, softmax, Softmax, apart)                   \
  /* indexing.hpp */                              \
  X(7, gather, Gather, apart)                     \
  X(8, scatter, Scatter, updates)                 \
  X(9, nonzero, Nonzero, apart)                   \
  X(10, concat, Concat, apart)                    \
  /* order.hpp */                                 \
  X(11, sort, Sort, apart)                        \
  X(12, argsort, Argsort, apart)                  \
  X(13, select, Select, apart)                    \
  X(14, searchsorted, Searchsorted, apart)        \
  X(15, histogram, Histogram, apart)              \
  /* linalg.hpp */                                \
  X(16, matmul, Matmul, apart)                    \
  X(17, triangular_solve, TriangularSolve, apart) \
  X(18, solve, Solve, apart)                      \
  X(19, lu, Lu, apart)                            \
  X(20, cholesky, Cholesky, apart)                \
  X(21, qr, Qr, apart)                            \
  X(22, svd, Svd, apart)                          \
  X(23, eigh, Eigh, apart)                        \
  X(24, eig, Eig, apart)                          \
  X(25, lstsq, Lstsq, apart)                      \
  /* signal.hpp */                                \
  X(26, fft, Fft, apart)                          \
  X(27, conv, Conv, apart)

/// What a task does.
enum class Primitive : std::int32_t {
#define NDX_X(id, name, ...) name = id,
  NDX_PRIMITIVES(NDX_X)
#undef NDX_X
};

/// The primitive that takes these attributes.
template <class Attributes>
extern const Primitive primitive_of;
/// \cond
#define NDX_X(id, name, Attributes, ...) \
  struct Attributes;                     \
  template <>                            \
  inline constexpr Primitive primitive_of<Attributes> = Primitive::name;
NDX_PRIMITIVES(NDX_X)
#undef NDX_X
/// \endcond

/// An operand of a task.
struct Array {
  void* data;          ///< element (0, 0, ...), in a device's own memory if the backend has one
  const Int* shape;    ///< `rank` sizes
  const Int* strides;  ///< `rank` steps, in elements; they may be negative, and for an input 0
  std::int32_t rank;   ///< from 0 to 32
  DType dtype;         ///< of every element
};

/// One element.
struct Constant {
  DType dtype;                         ///< of `value`
  alignas(8) unsigned char value[16];  ///< its bytes, from the first on
};

/// One call of a primitive. It lasts only for that call, with all that it points to but the
/// elements.
struct Task {
  std::uint64_t size;      ///< of this struct, in bytes
  Primitive primitive;     ///< may be newer than a plugin's own list
  const void* attributes;  ///< the primitive's struct
  const Array* inputs;     ///< which it only reads
  Int input_count;         ///< the length of `inputs`
  const Array* outputs;    ///< which it writes
  Int output_count;        ///< the length of `outputs`
  /// Runs any task in ndx's own way, on arrays that the host can address. It declines for bad
  /// values. Any thread may call it, at any later time too.
  Status (*run_on_host)(const Task* task, Outcome* outcome);
};

/// The name and version by which Backend::find_interface is asked for Primitives.
/// \{
inline constexpr char primitives_interface[] = "ndx.primitives";
inline constexpr std::uint32_t primitives_version = 1;
/// \}

/// Runs a task. It is called from many threads at once.
using PrimitiveFunction = Status (*)(void* context, const Task* task, Outcome* outcome);

/// It lives for ever. The arrays are in the host's memory, unless the backend is a Device.
struct Primitives {
  std::uint64_t size;  ///< of this struct, in bytes
  void* context;       ///< the first argument of each function
  /// The function, or null if the primitive is not offered or is unknown. Asked once for each.
  PrimitiveFunction (*find)(void* context, Primitive primitive);
};

}  // namespace ndx::abi
