#include "bridge/scope.hpp"

#include <nanobind/eval.h>

#include <array>

namespace ndx::python {
namespace {

constexpr std::size_t most_parameters = 15;

template <std::size_t>
using Handle = nb::handle;

/// A parameter's name and default. Parameter::read is the judge of None, as of all else.
nb::arg_v annotation(const Definition& definition, std::size_t k) {
  static auto& values = *new std::map<std::string, nb::object>{{"", nb::object()}};
  const std::string& source = definition.defaults[k];
  if (!values.contains(source)) values[source] = nb::eval(nb::str(source.c_str()), nb::dict());
  return {nb::arg(definition.places[k].name.c_str()).none(), nb::object(values[source])};
}

std::string stub_of(const Definition& definition, bool is_method) {
  std::string stub = text("def ", definition.name, is_method ? "(self" : "(");
  for (std::size_t k = is_method; k < definition.places.size(); ++k) {
    const Place& place = definition.places[k];
    stub += text(k > 0 ? ", " : "", place.name, ": ", place.type,
                 definition.defaults[k].empty() ? "" : " = ", definition.defaults[k]);
  }
  return text(stub, ") -> ", definition.result);
}

/// nanobind sorts out the positional and keyword arguments, and leaves their conversion to us.
template <std::size_t... k>
nb::object bind(const Definition& definition, nb::handle scope, bool is_method,
                std::index_sequence<k...>) {
  const std::string stub = stub_of(definition, is_method);
  const auto call = [&definition](auto... handles) {
    const std::array<nb::handle, sizeof...(handles)> given = {handles...};
    return definition.call(definition.places.data(), given.data());
  };
  if (is_method) {
    return nb::cpp_function(
        [call](nb::handle self, Handle<k>... rest) { return call(self, rest...); },
        nb::scope(scope), nb::name(definition.name.c_str()), nb::sig(stub.c_str()), nb::is_method(),
        definition.doc.c_str(), annotation(definition, k + 1)...);
  }
  return nb::cpp_function([call](Handle<k>... all) { return call(all...); }, nb::scope(scope),
                          nb::name(definition.name.c_str()), nb::sig(stub.c_str()),
                          definition.doc.c_str(), annotation(definition, k)...);
}

template <std::size_t count = 0>
nb::object bind(const Definition& definition, nb::handle scope, bool is_method) {
  if constexpr (count < most_parameters) {
    if (count + is_method < definition.places.size())
      return bind<count + 1>(definition, scope, is_method);
  }
  return bind(definition, scope, is_method, std::make_index_sequence<count>());
}

}  // namespace

Definition& Scope::new_definition(std::string_view signature, const char* doc,
                                  std::initializer_list<std::string> types, std::string result) {
  const std::size_t open = signature.find('(');
  auto& definition =
      *new Definition{std::string(signature.substr(0, open)), doc, std::move(result), {}, {}, {}};
  std::string_view rest = signature.substr(open + 1, signature.size() - open - 2);
  for (const std::string& type : types) {
    const std::string_view one = rest.substr(0, rest.find(", "));
    const std::size_t equals = std::min(one.find('='), one.size());
    definition.places.push_back({definition.name, std::string(one.substr(0, equals)), type});
    definition.defaults.emplace_back(one.substr(std::min(equals + 1, one.size())));
    rest.remove_prefix(std::min(one.size() + 2, rest.size()));
  }
  if (!rest.empty() || types.size() > most_parameters ||
      (types.size() > 0 && definition.places.back().name.empty()))
    refuse(PyExc_ImportError, signature, "its lambda has ", types.size(), " parameters");
  return definition;
}

const Definition& Scope::add(const Definition& definition) const {
  bind(definition, scope_, scope_.is_type());
  return definition;
}

void Scope::add_property(const Definition& definition) const {
  const nb::handle property(reinterpret_cast<PyObject*>(&PyProperty_Type));
  const nb::object getter = bind(definition, scope_, true);
  scope_.attr(definition.name.c_str()) =
      property(getter, nb::none(), nb::none(), definition.doc.c_str());
}

}  // namespace ndx::python
