// Backends, devices, threads and memory.
#include <memory>

#include "functions/devices.hpp"
#include "functions/families.hpp"
#include "ndx/backend.hpp"
#include "ndx/memory.hpp"

namespace ndx::python {

/// What a `with` statement enters. The scopes themselves belong to the thread, so one object may be
/// entered again, and by several threads.
struct BackendBlock {
  Backend backend;
};
struct WorkspaceBlock {};

NDX_CLASS(Backend, "ndx._core.Backend");
NDX_CLASS(BackendBlock, "ndx._core.BackendScope");
NDX_CLASS(WorkspaceBlock, "ndx._core.Workspace");

namespace {

using BackendChoice = const std::variant<std::string, Backend>&;

Backend loaded(BackendChoice choice) {
  return choice.index() == 0 ? load_backend(std::get<0>(choice)) : std::get<1>(choice);
}

Backend device_named(const std::string& name) {
  Backend backend = load_backend(name);
  const std::vector<std::string> devices = device_names();
  if (std::ranges::find(devices, backend.name()) == devices.end()) {
    fail<ValueError>("device", "the backend '", name,
                     "' has no memory of its own; give 'cpu', and choose ",
                     "the backend with BackendScope");
  }
  return backend;
}

/// A thread's open scopes of one kind. They end in reverse order, whichever block ends first.
template <class T>
struct Opened {
  template <class... Arguments>
  static void push(Arguments... arguments) {
    top = new Opened{top, T(arguments...)};
  }
  static void pop() {
    if (top == nullptr)
      refuse(PyExc_RuntimeError, "__exit__", "this thread has entered no such block");
    delete std::exchange(top, top->outer);
  }

  static inline thread_local Opened* top = nullptr;
  Opened* outer;
  T scope;
};

template <class T>
void define_exit(const Scope& type) {
  type.quick("__exit__(self, kind, error, traceback)", "Ends the block.",
             [](nb::handle, nb::handle, nb::handle, nb::handle) { Opened<T>::pop(); });
}

void define_backend_class(const Scope& m) {
  using Self = const Backend&;
  const Scope type(nb::class_<Backend>(m.object(), "Backend",
                                       "A loaded backend, from backend() or load_backend()."));
  type.property("name", "The name by which it is chosen.", [](Self self) { return self.name(); });
  type.property("vendor", "Whose routines it runs.", [](Self self) { return self.vendor(); });
  type.property("version", "The vendor's version.", [](Self self) { return self.version(); });
  type.property("kernel", "The CPU kernels that the vendor picked.",
                [](Self self) { return self.kernel(); });
  type.property("library", "The path of its library.", [](Self self) { return self.library(); });
  type.property("num_threads", "The threads that a large call would use.",
                [](Self self) { return self.num_threads(); });
  type.quick("__repr__(self)", "How to get it.",
             [](Self self) { return text("ndx.load_backend('", self.name(), "')"); });
  type.quick("__hash__(self)", "That of its name.",
             [](Self self) { return Index{nb::hash(text_object(self.name()))}; });
  type.quick("__eq__(self, other)", "Whether both are the same backend.",
             [](Self self, nb::handle other) {
               return nb::isinstance<Backend>(other) && nb::cast<Backend>(other) == self;
             });
}

void define_blocks(const Scope& m) {
  const Scope scope(nb::class_<BackendBlock>(
      m.object(), "BackendScope", "Makes a backend current in this thread, in a `with` block."));
  scope.constructor("backend", "Loads the backend if need be.", [](BackendChoice choice) {
    const Unlocked unlocked;
    return BackendBlock{loaded(choice)};
  });
  scope.quick("__enter__(self)", "Gives the backend.", [](const BackendBlock& self) {
    Opened<BackendScope>::push(self.backend);
    return self.backend;
  });
  define_exit<BackendScope>(scope);

  const Scope workspace(nb::class_<WorkspaceBlock>(
      m.object(), "Workspace",
      "In its `with` block, this thread keeps all freed memory for reuse."));
  workspace.constructor("", "It takes nothing.", [] { return WorkspaceBlock(); });
  workspace.quick("__enter__(self)", "Begins the block.",
                  [](const WorkspaceBlock&) { Opened<Workspace>::push(); });
  define_exit<Workspace>(workspace);
}

}  // namespace

NDArray moved_to(Device device, const NDArray& array) {
  if (!device) return array;
  return *device == "cpu" ? array.to_host() : array.to(device_named(*device));
}

NDArray made_on(Device device, detail::FunctionRef<NDArray()> make) {
  if (!device || *device == "cpu") return moved_to(device, make());
  const BackendScope scope(device_named(*device));
  return make();
}

void define_backends(const Scope& m) {
  define_backend_class(m);
  define_blocks(m);
  m.slow("backend()", "This thread's current backend, loaded if need be.",
         [] { return backend(); });
  m.slow("load_backend(name)", "The named backend. The current one stays.",
         [](const std::string& name) { return load_backend(name); });
  m.slow("use_backend(backend)",
         "Makes a backend current in every thread that is outside a BackendScope.",
         [](BackendChoice choice) { use_backend(loaded(choice)); });
  m.slow("backend_names()",
         "The installed backends, highest priority first, but for those that must be named.",
         [] { return backend_names(); });
  m.slow("device_names()", "'cpu', and the devices that have been loaded.",
         [] { return device_names(); });
  m.slow("set_num_threads(count)", "Sets the most threads that ndx and its backends use.",
         [](int count) { set_num_threads(count); });
  m.quick("num_threads()", "The most threads that ndx and its backends use.",
          [] { return num_threads(); });
  m.slow("synchronize()", "Waits for every device. Only timing needs it.", [] { synchronize(); });
  m.quick("version()", "The version of libndx.", [] { return std::string(version()); });
  m.quick("memory_stats()", "What ndx's allocator has taken from the system.", [] {
    const MemoryStats s = memory_stats();
    return record<"MemoryStats">(s.held_bytes, s.peak_held_bytes, s.cached_bytes, s.cache_limit,
                                 s.system_allocations);
  });
  m.slow("set_cache_limit(limit)", "Bounds the cache of freed memory, in bytes.",
         [](Index limit) { set_cache_limit(limit); });
  m.slow("empty_cache()", "Returns the cached memory to the system.", [] { empty_cache(); });

  array_methods().slow("to(self, backend)",
                       "The array in that backend's memory: itself, or a copy.",
                       [](In self, BackendChoice choice) { return self.to(loaded(choice)); });
}

}  // namespace ndx::python
