// counters-reexec: Valgrind starts this program, as $VALGRIND_LAUNCHER, whenever a simulated
// program calls exec. The new program has the same process id, so Callgrind would overwrite the old
// program's dumps. This program gives the new dumps unique file names, then starts the Valgrind
// that lies beside the dumps' folder.
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

int main(int argc, char** argv) {
  constexpr std::string_view kOption = "--callgrind-out-file=";
  int index = 1;
  while (index < argc && !std::string_view(argv[index]).starts_with(kOption)) ++index;
  if (index == argc) {
    fputs("counters-reexec is started by Valgrind, not by hand\n", stderr);
    return 2;
  }
  std::string option = argv[index];
  option.erase(option.rfind('/'));
  std::string valgrind =
      option.substr(kOption.size(), option.rfind('/') - kOption.size()) + "/valgrind";
  for (std::size_t at = 0; (at = valgrind.find("%%", at)) != std::string::npos; ++at)
    valgrind.erase(at, 1);
  option += "/" + std::to_string(getpid()) + "-" +
            std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()) + ".%p";
  argv[index] = option.data();
  // Valgrind appends its own VALGRIND_LAUNCHER to the environment, but reads the first entry of
  // that name, which is the one set here.
  setenv("VALGRIND_LAUNCHER", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);
  execv(valgrind.c_str(), argv);
  perror("counters-reexec cannot start Valgrind");
  return 127;
}
