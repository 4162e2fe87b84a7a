#include "functions/families.hpp"

NB_MODULE(_core, module) {
  using namespace ndx::python;
  // The dtypes and the definitions are meant to last as long as the process.
  nb::set_leak_warnings(false);
  module.doc() = "The compiled part of ndx. Use it through the package.";
  define_errors(module);
  define_array_type(module);
  define_dtypes(module);
  define_members();
  Scope(module).quick("_extend(type, name, value)", "setattr for a type that is closed to it.",
                      [](nb::handle type, const std::string& name, nb::handle value) {
                        if (!type.is_type()) refuse(PyExc_TypeError, "_extend", "give a type");
                        auto* raw = reinterpret_cast<PyTypeObject*>(type.ptr());
                        nb::handle(raw->tp_dict)[name.c_str()] = value;
                        PyType_Modified(raw);
                      });
  for (const auto define :
       {define_creation, define_elementwise, define_shapes, define_reductions, define_order,
        define_numeric, define_linalg, define_signals, define_random, define_files, define_tables,
        define_sparse, define_backends, define_transforms}) {
    define(Scope(module));
  }
}
