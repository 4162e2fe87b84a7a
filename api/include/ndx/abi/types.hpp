/// \file
/// The plain data that the whole binary contract shares.
///
/// A backend or plugin built against ABI 1.x loads in every 1.y, whichever compiler and standard
/// library built it. So nothing in ndx/abi/ ever changes or goes: an enum gains values, and a
/// struct that starts with its `size` gains members at its end. Check `size` before reading a
/// member that is newer than 1.0. No exception may cross the boundary.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

namespace ndx::abi {

/// The ABI of these headers. A library of another major version does not load.
inline constexpr std::uint16_t major_version = 1;
/// Rises with each addition to the ABI.
inline constexpr std::uint16_t minor_version = 2;

/// Every size, increment, leading dimension and pivot.
using Int = std::int64_t;

/// The start of the struct that an entry point returns, in every major version.
struct Header {
  std::uint32_t size;   ///< of the whole struct, in bytes
  std::uint16_t major;  ///< the major_version that it was built against
  std::uint16_t minor;  ///< its minor_version
};

/// The element type of a call. A complex element is its real part, then its imaginary part.
enum class ScalarType : std::int32_t { float32, float64, complex64, complex128 };
/// One more than the last ScalarType that these headers know.
inline constexpr int scalar_type_count = 4;

namespace detail {
template <class T>
struct Parts {
  using Real = T;
  using Complex = std::complex<T>;
};
template <class T>
struct Parts<std::complex<T>> : Parts<T> {};
template <>
struct Parts<void> {
  using Real = void;
  using Complex = void;
};
}  // namespace detail

/// The real type of T's precision; void for void.
template <class T>
using Real = typename detail::Parts<T>::Real;
/// The complex type of T's precision; void for void.
template <class T>
using Complex = typename detail::Parts<T>::Complex;

/// Whether T is a std::complex.
template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, Real<T>>;

/// The ScalarType of float, double and their std::complex.
template <class T>
inline constexpr ScalarType scalar_type_of =
    static_cast<ScalarType>((is_complex<T> ? 2 : 0) + (std::is_same_v<Real<T>, double> ? 1 : 0));

/// "float32", "float64", "complex64" or "complex128".
constexpr const char* name_of(ScalarType type) {
  constexpr const char* names[] = {"float32", "float64", "complex64", "complex128"};
  return names[static_cast<int>(type)];
}

/// A single number of any scalar type, such as alpha. The backend rounds it to the type of the
/// call; for a real type it ignores `imag`.
struct Number {
  /// The two parts, in float64 whatever the type of the call.
  /// \{
  double real;
  double imag;
  /// \}

  /// The value as a T.
  template <class T>
  constexpr T as() const {
    if constexpr (is_complex<T>) {
      return {static_cast<Real<T>>(real), static_cast<Real<T>>(imag)};
    } else {
      return static_cast<T>(real);
    }
  }
  /// The Number that holds `value`.
  template <class T>
  static constexpr Number of(T value) {
    return {std::real(value), std::imag(value)};
  }
};

// The options of BLAS and LAPACK. Each value is the letter that Fortran takes.

/// op(A). For a real type, `conjugate` is legal and means `transpose`.
enum class Transpose : std::int32_t { none = 'N', transpose = 'T', conjugate = 'C' };
/// The triangle that holds the matrix. The other is neither read nor written.
enum class Uplo : std::int32_t { lower = 'L', upper = 'U' };
/// With `unit`, the diagonal counts as ones and is not read.
enum class Diagonal : std::int32_t { non_unit = 'N', unit = 'U' };
/// The side from which A multiplies.
enum class Side : std::int32_t { left = 'L', right = 'R' };
/// The norm in which a condition number is estimated.
enum class Norm : std::int32_t { one = 'O', infinity = 'I' };
/// How many singular vectors to compute: none, min(m, n), or the whole square matrix.
enum class SvdJob : std::int32_t { none = 'N', thin = 'S', full = 'A' };
/// Whether to compute eigenvectors as well as values.
enum class EigenJob : std::int32_t { values = 'N', vectors = 'V' };

/// How a call ended. A singular matrix is `done`, with Outcome::info.
enum class Status : std::int32_t {
  done,
  declined,      ///< nothing was written; the core asks the next backend
  failed,        ///< Outcome::message says why; never retried
  out_of_memory  ///< never retried; Outcome::message may say more
};

/// What a call reports besides its Status. The caller owns it, and sets up its first three fields.
struct Outcome {
  /// Clears only the first byte of the message.
  Outcome() { message[0] = '\0'; }

  std::uint64_t size = sizeof(Outcome);  ///< of this struct, in bytes
  /// LAPACK's INFO: 0, or positive as the routine describes. It counts from one, as in LAPACK.
  Int info = 0;
  /// UTF-8, ending in a zero: why the call failed or was declined.
  char message[1008];
};

/// One entry of "options" in a manifest or a configuration file. A number or a boolean arrives as
/// its JSON text.
struct Option {
  const char* key;     ///< as the file spells it
  const char* value;   ///< as UTF-8 text
  const char* folder;  ///< of the file that set it: where a relative path starts
};

struct Host;

/// What an instance of a backend or plugin is created from. It lasts only for that call.
struct Setup {
  std::uint64_t size;          ///< of this struct, in bytes
  const char* name;            ///< by which the user knows this instance
  const Option* options;       ///< from the manifest and the configuration
  Int option_count;            ///< the length of `options`
  const Host* host = nullptr;  ///< since 1.1; may be null
};

}  // namespace ndx::abi
