// Links neither ndx nor OpenMP. Twice over it loads the module that its argument names, calls it
// from a thread and from a forked child, and closes it while that thread still lives.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

int main(int, char** argv) {
  for (int round = 0; round < 2; ++round) {
    std::thread([&] {
      void* module = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
      if (module == nullptr) return static_cast<void>(std::puts(dlerror()));
      const auto works = reinterpret_cast<bool (*)()>(dlsym(module, "extension_works"));
      std::puts(works() ? "call right" : "call wrong");
      std::fflush(stdout);
      const pid_t child = fork();
      if (child == 0) _exit(works() ? 0 : 1);
      int status = -1;
      if (waitpid(child, &status, 0) < 0 || status != 0) std::puts("child wrong");
      dlclose(module);
    }).join();
  }
}
