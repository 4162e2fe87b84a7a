#pragma once

namespace ndx::fortran {

/// Refers to a function object without arguments, which must outlive it.
class Body {
public:
  template <class Function>
  Body(const Function& function)
      : function_(&function),
        call_([](const void* erased) { (*static_cast<const Function*>(erased))(); }) {}

  void operator()() const { call_(function_); }

private:
  const void* function_;
  void (*call_)(const void*);
};

}  // namespace ndx::fortran
