// Logs each file that a process opens to read, or looks for and does not find.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "run/project/hook/settings.h"

namespace overlab::project::hook {
namespace {

/// It allocates nothing, and keeps no descriptor that the process could close or replace.
void log_read(const char* path) {
  const char* log = std::getenv(log_variable);
  if (log == nullptr || path == nullptr) return;
  const int saved = errno;
  std::array<char, PATH_MAX> folder;
  std::size_t length = 0;
  if (path[0] != '/' && ::getcwd(folder.data(), folder.size()) != nullptr) {
    length = std::strlen(folder.data());
    folder[length++] = '/';
  }
  const std::array parts = {iovec{folder.data(), length},
                            iovec{const_cast<char*>(path), std::strlen(path) + 1}};
  const auto file =
      static_cast<int>(::syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file >= 0) {
    [[maybe_unused]] const ssize_t written = ::writev(file, parts.data(), parts.size());
    ::close(file);
  }
  errno = saved;
}

int open_at(int folder, const char* path, int flags, std::va_list rest) {
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  if ((flags & O_ACCMODE) == O_RDONLY && folder == AT_FDCWD) log_read(path);
  return static_cast<int>(::syscall(SYS_openat, folder, path, flags, mode));
}

std::FILE* open_stream(const char* path, const char* mode) {
  if (mode[0] == 'r') log_read(path);
  return reinterpret_cast<decltype(&open_stream)>(::dlsym(RTLD_NEXT, "fopen"))(path, mode);
}

}  // namespace
}  // namespace overlab::project::hook

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const int file = overlab::project::hook::open_at(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return file;
}

int openat(int folder, const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const int file = overlab::project::hook::open_at(folder, path, flags, rest);
  va_end(rest);
  return file;
}

std::FILE* fopen(const char* path, const char* mode) {
  return overlab::project::hook::open_stream(path, mode);
}

[[gnu::alias("open")]] int open64(const char*, int, ...);
[[gnu::alias("openat")]] int openat64(int, const char*, int, ...);
[[gnu::alias("fopen")]] std::FILE* fopen64(const char*, const char*);
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
