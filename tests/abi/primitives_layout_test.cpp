// The released layout of primitives and devices, under the rules at the top of layout_test.cpp.
#include <doctest/doctest.h>

#include <map>
#include <string>

#include "ndx/abi/backend.hpp"
#include "ndx/abi/plugin.hpp"
#include "ndx/abi/primitives/axes.hpp"
#include "ndx/abi/primitives/elements.hpp"
#include "ndx/abi/primitives/generation.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ndx/abi/primitives/linalg.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ndx/abi/primitives/signal.hpp"
#include "pin.hpp"

namespace ndx::abi {
namespace {

// clang-format off
PIN(Array, 32, data,0, shape,8, strides,16, rank,24, dtype,28)
PIN(Constant, 24, dtype,0, value,8)
PIN(Task, 64, size,0, primitive,8, attributes,16, inputs,24, input_count,32, outputs,40,
    output_count,48, run_on_host,56)
PIN(Primitives, 24, size,0, context,8, find,16)
PIN(Device, 56, size,0, context,8, allocate,16, release,24, upload,32, download,40, synchronize,48)
PIN(Exchange, 48, size,0, context,8, dlpack_type,16, dlpack_id,20, hand_over,24, take_over,32,
    drain,40)
PIN(PrimitiveRecord, 56, size,0, task,8, primitive_name,16, operation,24, backend_name,32,
    seconds,40, status,48)
PIN(FusionRecord, 32, size,0, operations,8, cause,16, seconds,24)
PIN(TransferRecord, 48, size,0, backend_name,8, cause,16, is_upload,24, bytes,32, seconds,40)

PIN(CopyElements, 8, value,0)
PIN(Source, 12, origin,0, index,4, dtype,8)
PIN(Instruction, 44, operation,0, result,4, sources,8)
PIN(Program, 24, constants,0, instructions,8, constant_count,16, instruction_count,20)
PIN(Map, 24, program,0)

PIN(WholeSequence, 32, first,0, step,8, numerator,16, denominator,24)
PIN(RealSequence, 48, first,0, last,8, origin,16, step,24, scale,32, rounds_down,40)
PIN(Iota, 88, dtype,0, whole,8, real,40)
PIN(Random, 72, law,0, key,4, scale,16, shift,24, least,32, most,40, p,48, low,56, count,64)

PIN(Reduce, 48, kind,0, axes,8, ddof,16, program,24)
PIN(Scan, 8, kind,0, axis,4)
PIN(Softmax, 8, axis,0, logarithmic,4)

PIN(IndexedAxes, 16, first,0, count,4, reported_axis,8, is_checked,12)
PIN(Indexing, 16, axes,0, count,8, place,12)
PIN(Gather, 16, indexing,0)
PIN(Scatter, 24, indexing,0, combiner,16, are_distinct,20)
PIN(Nonzero, 1, by_axis,0)
PIN(Concat, 4, axis,0)

PIN(Sort, 8, axis,0, descending,4)
PIN(Argsort, 8, axis,0, descending,4)
PIN(Select, 32, axes,0, fractions,8, fraction_count,16, interpolation,24, skips_nan,28)
PIN(Searchsorted, 1, counts_equal,0)
PIN(Histogram, 8, binning,0, is_weighted,4)

static_assert(std::is_empty_v<Matmul>);
PIN(TriangularSolve, 12, uplo,0, transpose,4, diagonal,8)
PIN(Solve, 1, singular_gives_nan,0)
PIN(Lu, 4, job,0)
PIN(Cholesky, 4, uplo,0)
PIN(Qr, 4, job,0)
PIN(Svd, 4, job,0)
PIN(Eigh, 8, uplo,0, job,4)
PIN(Eig, 4, job,0)
PIN(Lstsq, 8, rcond,0)
PIN(Fft, 24, kind,0, axes,8, scale,16)
PIN(ConvAxis, 24, stride,0, dilation,8, padding,16)
PIN(Conv, 24, target,0, groups,8, axes,16)
// clang-format on

template <class Id>
std::string listed(const std::map<Id, std::string>& rows) {
  std::string list;
  for (const auto& [id, row] : rows) list += std::to_string(static_cast<int>(id)) + ':' + row + ' ';
  return list;
}

TEST_CASE("interfaces keep their names and versions") {
  CHECK(std::string(factory_interface) + std::to_string(factory_version) == "ndx.factory1");
  CHECK(std::string(primitives_interface) + std::to_string(primitives_version) ==
        "ndx.primitives1");
  CHECK(std::string(device_interface) + std::to_string(device_version) == "ndx.device1");
  CHECK(std::string(exchange_interface) + std::to_string(exchange_version) == "ndx.exchange1");
}

TEST_CASE("dtypes and the enumerators of attributes keep their values") {
  using D = DType;
  CHECK(count_up({D::boolean, D::int8, D::int16, D::int32, D::int64, D::uint8, D::uint16, D::uint32,
                  D::uint64, D::float16, D::bfloat16, D::float32, D::float64, D::complex64,
                  D::complex128}));
  CHECK(count_up({Writes::apart, Writes::in_place, Writes::updates}));
  CHECK(count_up({Rule::same, Rule::numeric, Rule::inexact, Rule::quotient, Rule::magnitude,
                  Rule::phase, Rule::test, Rule::real_test, Rule::logical}));
  CHECK(count_up({Origin::input, Origin::constant, Origin::instruction}));
  CHECK(count_up({Law::uniform, Law::normal, Law::truncated_normal, Law::lognormal, Law::bernoulli,
                  Law::binomial, Law::integers, Law::bits, Law::weighted, Law::distinct,
                  Law::weighted_distinct, Law::orthogonal, Law::gamma, Law::beta, Law::poisson}));
  CHECK(count_up({Transform::forward, Transform::backward, Transform::real_forward,
                  Transform::real_backward}));
  CHECK(count_up({ConvTarget::images, ConvTarget::filters, ConvTarget::responses}));
  using R = Reduction;
  CHECK(count_up({R::sum, R::mean, R::product, R::min, R::max, R::argmin, R::argmax, R::variance,
                  R::deviation, R::norm, R::logsumexp}));
  using C = Combiner;
  CHECK(count_up({C::assign, C::add, C::subtract, C::multiply, C::divide, C::reverse_subtract,
                  C::reverse_divide}));
  using I = Interpolation;
  CHECK(count_up({I::linear, I::lower, I::higher, I::nearest, I::midpoint}));
  CHECK(count_up({Binning::edges, Binning::value}));
  CHECK(count_up({LuJob::factors, LuJob::pivots}));
  CHECK(count_up({QrJob::r_only, QrJob::thin, QrJob::full}));
}

TEST_CASE("primitives keep their ids, attributes and ways of writing") {
  static_assert(sizeof(Primitive) == 4);
  std::map<Primitive, std::string> rows;
#define NDX_X(id, name, Attributes, writes) \
  rows[Primitive::name] = #name ":" #Attributes ":" #writes;
  NDX_PRIMITIVES(NDX_X)
#undef NDX_X
  CHECK(listed(rows).starts_with(
      "0:copy:CopyElements:in_place 1:map:Map:in_place 2:iota:Iota:apart 3:random:Random:apart "
      "4:reduce:Reduce:apart 5:scan:Scan:apart 6:softmax:Softmax:apart 7:gather:Gather:apart "
      "8:scatter:Scatter:updates 9:nonzero:Nonzero:apart 10:concat:Concat:apart "
      "11:sort:Sort:apart 12:argsort:Argsort:apart 13:select:Select:apart "
      "14:searchsorted:Searchsorted:apart 15:histogram:Histogram:apart 16:matmul:Matmul:apart "
      "17:triangular_solve:TriangularSolve:apart 18:solve:Solve:apart 19:lu:Lu:apart "
      "20:cholesky:Cholesky:apart 21:qr:Qr:apart 22:svd:Svd:apart 23:eigh:Eigh:apart "
      "24:eig:Eig:apart 25:lstsq:Lstsq:apart 26:fft:Fft:apart 27:conv:Conv:apart "));
}

TEST_CASE("operations keep their ids and numbers of operands") {
  static_assert(sizeof(Operation) == 4);
  std::map<Operation, std::string> rows;
#define NDX_X(id, name, inputs, ...) rows[Operation::name] = #name ":" #inputs;
  NDX_OPERATIONS(NDX_X, NDX_X)
#undef NDX_X
  CHECK(listed(rows).starts_with(
      "0:add:2 1:subtract:2 2:multiply:2 3:divide:2 4:floor_divide:2 5:remainder:2 6:fmod:2 "
      "7:copysign:2 8:nextafter:2 9:negative:1 10:positive:1 11:abs:1 12:sign:1 13:square:1 "
      "14:reciprocal:1 15:floor:1 16:ceil:1 17:trunc:1 18:conj:1 19:rint:1 "
      "20:round_to_multiple:2 21:round_to_places:2 22:maximum:2 23:minimum:2 24:fmax:2 "
      "25:fmin:2 26:relu:1 27:clip:3 28:equal:2 29:not_equal:2 30:less:2 31:less_equal:2 "
      "32:logical_and:2 33:logical_or:2 34:logical_xor:2 35:logical_not:1 36:bitwise_and:2 "
      "37:bitwise_or:2 38:bitwise_xor:2 39:invert:1 40:left_shift:2 41:right_shift:2 42:isnan:1 "
      "43:isinf:1 44:isfinite:1 45:isposinf:1 46:isneginf:1 47:signbit:1 48:nan_to_num:1 "
      "49:where:3 50:convert:1 51:sqrt:1 52:cbrt:1 53:hypot:2 54:exp:1 55:exp2:1 56:expm1:1 "
      "57:log:1 58:log2:1 59:log10:1 60:log1p:1 61:logaddexp:2 62:sin:1 63:cos:1 64:tan:1 "
      "65:arcsin:1 66:arccos:1 67:arctan:1 68:arctan2:2 69:angle:1 70:sinh:1 71:cosh:1 "
      "72:tanh:1 73:arcsinh:1 74:arccosh:1 75:arctanh:1 76:erf:1 77:erfc:1 78:sigmoid:1 "
      "79:power:2 "));
}

}  // namespace
}  // namespace ndx::abi
