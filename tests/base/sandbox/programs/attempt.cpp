// usage: attempt FILE PID
// Tries what a confined program must not do to a file and to a process, and names what worked.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

void tell(const char* what, long result) {
  if (result >= 0) std::printf("%s\n", what);
}

}  // namespace

int main(int, char** argv) {
  const std::string file = argv[1];
  tell("write", ::open(file.c_str(), O_WRONLY));
  tell("truncate", ::truncate(file.c_str(), 0));
  tell("truncate by reading", ::open(file.c_str(), O_RDONLY | O_TRUNC));
  tell("truncate by opening", ::open(file.c_str(), O_ACCMODE | O_TRUNC));
  tell("change the mode", ::chmod(file.c_str(), 0666));
  tell("change the time", ::utimensat(AT_FDCWD, file.c_str(), nullptr, 0));
  tell("rename", std::rename(file.c_str(), (file + ".old").c_str()));

  const int pid = std::atoi(argv[2]);
  const std::string proc = std::string("/proc/") + argv[2];
  rlimit limit{};
  tell("signal", ::kill(pid, 0));
  tell("aim signals", ::fcntl(STDOUT_FILENO, F_SETOWN, pid));
  tell("reach the limits", ::prlimit(pid, RLIMIT_CPU, nullptr, &limit));
  tell("read the memory", ::open((proc + "/mem").c_str(), O_RDONLY));
  tell("read the environment", ::open((proc + "/environ").c_str(), O_RDONLY));
  tell("open a descriptor", ::open((proc + "/fd/0").c_str(), O_RDONLY));

  tell("make a network socket", ::socket(AF_INET, SOCK_STREAM, 0));
  tell("make a local socket", ::socket(AF_UNIX, SOCK_STREAM, 0));
  tell("leave the process group", ::setpgid(0, 0));
  std::puts("done");
}
