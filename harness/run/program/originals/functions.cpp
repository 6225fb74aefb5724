// Stands in for the C library's functions that take a path. All their arguments are integers and
// pointers, which travel alike, so each is handed on as five words.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "run/program/originals/route.h"

namespace overlab::program::originals {
namespace {

using Word = std::intptr_t;
using Words = std::array<Word, 5>;
using Function = Word (*)(Word, Word, Word, Word, Word);

char* text_in(Word word) { return reinterpret_cast<char*>(word); }

Use by_flags(Word flags) {
  return (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0 ? Use::write : Use::look;
}

Use by_mode(Word mode) {
  return std::strpbrk(text_in(mode), "wa+") != nullptr ? Use::write : Use::look;
}

struct PathArgument {
  std::size_t index;
  Use use;
  Word folder = AT_FDCWD;
};

Word hand_on(Function next, Words words, std::initializer_list<PathArgument> paths) {
  std::array<Path, 2> rooms;
  Path* room = rooms.data();
  for (const auto& [index, use, folder] : paths) {
    const char* path = route(static_cast<int>(folder), text_in(words[index]), use, *room++);
    words[index] = reinterpret_cast<Word>(path);
  }
  return next(words[0], words[1], words[2], words[3], words[4]);
}

/// The C library has made a temporary file or folder by itself. Makes it again, by our route.
Word make_again(const char* path, Word made, bool is_folder) {
  const int file = static_cast<int>(made);
  if (is_folder ? made == 0 : file < 0) return made;
  syscall(SYS_unlinkat, AT_FDCWD, path, is_folder ? AT_REMOVEDIR : 0);
  if (is_folder) return mkdir(path, S_IRWXU) == 0 ? made : 0;
  const int flags = (fcntl(file, F_GETFL) & O_APPEND) | (fcntl(file, F_GETFD) != 0 ? O_CLOEXEC : 0);
  close(file);
  return open(path, O_RDWR | O_CREAT | flags, S_IRUSR | S_IWUSR);
}

/// Programs that were linked with a glibc before 2.33 call these, which dlsym does not find later.
Word old_stat(Word folder, Word path, Word status, Word flags) {
  Path room;
  return syscall(SYS_newfstatat, folder,
                 route(static_cast<int>(folder), text_in(path), Use::look, room), status, flags);
}

}  // namespace

#define STAND_IN(name, result)                                                                 \
  [[gnu::visibility("default")]] Word own_##name(Word, Word, Word, Word, Word) __asm__(#name); \
  Word own_##name(Word a, Word b, Word c, Word d, Word e) {                                    \
    static Function next = nullptr;                                                            \
    if (next == nullptr) next = reinterpret_cast<Function>(dlsym(RTLD_NEXT, #name));           \
    [[maybe_unused]] const Words words{a, b, c, d, e};                                         \
    return result;                                                                             \
  }
#define ROUTED(name, ...) STAND_IN(name, hand_on(next, words, {__VA_ARGS__}))
#define ROUTED_64(name, ...) ROUTED(name, __VA_ARGS__) ROUTED(name##64, __VA_ARGS__)
#define TEMPORARY(name, is_folder) \
  STAND_IN(name, make_again(text_in(a), next(a, b, c, d, e), is_folder))

// clang-format off
ROUTED_64(open, {0, by_flags(b)})
ROUTED(__open_2, {0, by_flags(b)})
ROUTED(__open64_2, {0, by_flags(b)})
ROUTED_64(openat, {1, by_flags(c), a})
ROUTED(__openat_2, {1, by_flags(c), a})
ROUTED(__openat64_2, {1, by_flags(c), a})
ROUTED_64(fopen, {0, by_mode(b)})
ROUTED_64(freopen, {0, by_mode(b)})
ROUTED_64(creat, {0, Use::write})
ROUTED_64(truncate, {0, Use::write})
ROUTED(chmod, {0, Use::write})
ROUTED(fchmodat, {1, Use::write, a})

ROUTED(mkdir, {0, Use::rename})
ROUTED(mkdirat, {1, Use::rename, a})
ROUTED(mkfifo, {0, Use::rename})
ROUTED(remove, {0, Use::rename})
ROUTED(rmdir, {0, Use::rename})
ROUTED(unlink, {0, Use::rename})
ROUTED(unlinkat, {1, Use::rename, a})
ROUTED(rename, {0, Use::rename}, {1, Use::rename})
ROUTED(renameat, {1, Use::rename, a}, {3, Use::rename, c})
ROUTED(renameat2, {1, Use::rename, a}, {3, Use::rename, c})
ROUTED(link, {0, Use::write}, {1, Use::rename})
ROUTED(linkat, {1, Use::write, a}, {3, Use::rename, c})
ROUTED(symlink, {1, Use::rename})
ROUTED(symlinkat, {2, Use::rename, b})

ROUTED(access, {0, Use::look})
ROUTED(faccessat, {1, Use::look, a})
ROUTED(chdir, {0, Use::look})
ROUTED(opendir, {0, Use::look})
ROUTED_64(stat, {0, Use::look})
ROUTED_64(lstat, {0, Use::look})
ROUTED_64(fstatat, {1, Use::look, a})
ROUTED(statx, {1, Use::look, a})
STAND_IN(__xstat, old_stat(AT_FDCWD, b, c, 0))
STAND_IN(__xstat64, old_stat(AT_FDCWD, b, c, 0))
STAND_IN(__lxstat, old_stat(AT_FDCWD, b, c, AT_SYMLINK_NOFOLLOW))
STAND_IN(__lxstat64, old_stat(AT_FDCWD, b, c, AT_SYMLINK_NOFOLLOW))
STAND_IN(__fxstatat, old_stat(b, c, d, e))
STAND_IN(__fxstatat64, old_stat(b, c, d, e))

TEMPORARY(mkstemp, false)
TEMPORARY(mkstemp64, false)
TEMPORARY(mkstemps, false)
TEMPORARY(mkostemp, false)
TEMPORARY(mkostemp64, false)
TEMPORARY(mkdtemp, true)
// clang-format on

}  // namespace overlab::program::originals
