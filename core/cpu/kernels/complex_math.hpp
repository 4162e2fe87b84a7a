// Complex functions that the standard library lacks, or defines otherwise than NumPy.
#pragma once

#include <complex>

namespace ndx::kernels {

std::complex<double> complex_exp2(std::complex<double>);
std::complex<double> complex_expm1(std::complex<double>);
std::complex<double> complex_log1p(std::complex<double>);
std::complex<double> complex_power(std::complex<double> base, std::complex<double> exponent);

}  // namespace ndx::kernels
