#include "bridge/errors.hpp"

#include <cstring>
#include <new>

namespace ndx::python {
namespace {

struct {
  PyObject *shape, *axis, *dtype, *overflow, *linalg, *backend, *io;
} classes;

nb::object message_of(const std::exception& error) {
  // A path may hold any bytes.
  const char* message = error.what();
  return nb::steal(PyUnicode_DecodeUTF8(message, static_cast<Py_ssize_t>(std::strlen(message)),
                                        "backslashreplace"));
}

void set(PyObject* type, const std::exception& error) {
  PyErr_SetObject(type, message_of(error).ptr());
}

}  // namespace

void set_python_error() {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const Refusal& error) {
    set(error.type, error);
  } catch (const ShapeError& error) {
    set(classes.shape, error);
  } catch (const AxisError& error) {
    set(classes.axis, error);
  } catch (const IndexError& error) {
    set(PyExc_IndexError, error);
  } catch (const DTypeError& error) {
    set(classes.dtype, error);
  } catch (const OverflowError& error) {
    set(classes.overflow, error);
  } catch (const ValueError& error) {
    set(PyExc_ValueError, error);
  } catch (const LinAlgError& error) {
    set(classes.linalg, error);
  } catch (const BackendError& error) {
    set(classes.backend, error);
  } catch (const IoError& error) {
    if (error.system_code == 0) return set(classes.io, error);
    // OSError picks the subclass, such as FileNotFoundError.
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.system_code, message_of(error)).ptr());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::length_error&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    set(PyExc_RuntimeError, error);
  }
}

void define_errors(nb::module_& module) {
  const auto define = [&](const char* name, const char* doc, auto... bases) {
    const nb::tuple all = nb::make_tuple(nb::handle(bases)...);
    nb::object type = checked(
        PyErr_NewExceptionWithDoc(text("ndx._core.", name).c_str(), doc, all.ptr(), nullptr));
    module.attr(name) = type;
    return type.release().ptr();
  };
  classes.shape = define("ShapeError", "Shapes that do not fit together.", PyExc_ValueError);
  classes.axis = define("AxisError", "An axis out of range.", PyExc_ValueError, PyExc_IndexError);
  classes.dtype =
      define("DTypeError", "A dtype that the operation does not take.", PyExc_TypeError);
  classes.overflow = define("RangeError", "A number that a dtype cannot hold.", PyExc_OverflowError,
                            PyExc_ValueError);
  classes.linalg =
      define("LinAlgError", "A singular, indefinite or non-finite matrix.", PyExc_ValueError);
  classes.backend =
      define("BackendError", "A backend that cannot be found, loaded or run, or a bad setting.",
             PyExc_RuntimeError);
  classes.io = define("IoError", "A file that cannot be understood or written.", PyExc_OSError,
                      PyExc_ValueError);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (...) {
      set_python_error();
    }
  });
}

}  // namespace ndx::python
