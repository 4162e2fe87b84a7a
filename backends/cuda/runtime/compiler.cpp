#include "runtime/compiler.hpp"

#include <nvrtc.h>

#include <memory>
#include <stdexcept>

#include "runtime/headers.hpp"
#include "runtime/library.hpp"

namespace ndx::cuda {
namespace {

template <class Measure, class Read>
std::string product_of(nvrtcProgram program, Measure measure, Read read) {
  std::size_t size = 0;
  measure(program, &size);
  std::string product(size, '\0');
  read(program, product.data());
  return product;
}

}  // namespace

Compiler::Compiler(int architecture) {
  int count = 0, major = 0, minor = 0;
  NDX_CUDA(nvrtcVersion)(&major, &minor);
  NDX_CUDA(nvrtcGetNumSupportedArchs)(&count);
  std::vector<int> known(count);
  NDX_CUDA(nvrtcGetSupportedArchs)(known.data());
  const auto beyond = std::upper_bound(known.begin(), known.end(), architecture);
  if (beyond == known.begin()) {
    throw std::runtime_error("the GPU's architecture is sm_" + std::to_string(architecture) +
                             ", and CUDA " + std::to_string(major) + " begins at sm_" +
                             std::to_string(known.front()) + "; choose a newer GPU");
  }
  gives_machine_code_ = beyond[-1] == architecture;
  // A product that was fused with a sum would round otherwise than on the CPU.
  options_ = {"-std=c++20",
              "-default-device",
              "--fmad=false",
              "-w",
              "--no-cache",
              (gives_machine_code_ ? "-arch=sm_" : "-arch=compute_") + std::to_string(beyond[-1])};
  identity_ = "NVRTC " + std::to_string(major) + '.' + std::to_string(minor) + ' ' + header_digest;
  for (const std::string& option : options_) identity_ += ' ' + option;
}

std::string Compiler::compile(const std::string& source) const {
  nvrtcProgram program = nullptr;
  NDX_CUDA(nvrtcCreateProgram)
  (&program, source.c_str(), "kernel.cu", static_cast<int>(header_names.size()),
   header_texts.data(), header_names.data());
  const auto destroy = [](nvrtcProgram* made) { NDX_CUDA(nvrtcDestroyProgram).unchecked(made); };
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program);
  std::vector<const char*> options(options_.size());
  std::transform(options_.begin(), options_.end(), options.begin(),
                 [](const std::string& option) { return option.c_str(); });
  if (NDX_CUDA(nvrtcCompileProgram)
          .unchecked(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS) {
    throw std::runtime_error(
        "NVRTC could not compile a kernel: " +
        product_of(program, NDX_CUDA(nvrtcGetProgramLogSize), NDX_CUDA(nvrtcGetProgramLog)));
  }
  return gives_machine_code_
             ? product_of(program, NDX_CUDA(nvrtcGetCUBINSize), NDX_CUDA(nvrtcGetCUBIN))
             : product_of(program, NDX_CUDA(nvrtcGetPTXSize), NDX_CUDA(nvrtcGetPTX));
}

}  // namespace ndx::cuda
