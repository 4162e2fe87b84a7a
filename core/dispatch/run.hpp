// The seam: the one way from the front end to the elements.
#pragma once

#include "primitives/task.hpp"

namespace ndx {

/// Runs a primitive. Its inputs may overlap its outputs: it is as if they had been read first.
NDX_API void run(const Task&);

/// The only element of an array, converted as by astype.
void read_element(const NDArray&, void* element, DType);

/// While it lasts, it is given this thread's tasks, whose inputs then keep to the ABI's rule on
/// overlap. Those that it starts itself run as usual.
class NDX_API Interceptor {
public:
  Interceptor();
  Interceptor(const Interceptor&) = delete;
  Interceptor& operator=(const Interceptor&) = delete;
  virtual ~Interceptor();

  /// It must write the outputs, as by calling run().
  virtual void intercept(const Task&) = 0;

private:
  friend void run_with_detours(const Task&);

  Interceptor* outer_;
};

}  // namespace ndx
