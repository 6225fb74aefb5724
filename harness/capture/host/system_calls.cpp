// The C library's functions that hand a buffer of the program's to the system.
#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstring>
#include <utility>

#include "capture/host/faults.h"

#undef fread_unlocked
#undef fwrite_unlocked

namespace {

using overlab::host::Loan;
using overlab::host::Touch;

Loan to_read(const void* buffer, size_t size) {
  return {reinterpret_cast<std::uintptr_t>(buffer), size, Touch::Kind::read};
}
Loan to_write(void* buffer, size_t size) {
  return {reinterpret_cast<std::uintptr_t>(buffer), size, Touch::Kind::write};
}

/// Measuring it is what touches it.
Loan of_text(const char* text) {
  return to_read(text, text != nullptr ? std::strlen(text) + 1 : 0);
}

/// Holds a loan for each part while `call` runs. It returns how many bytes it used.
ssize_t with_loans(const iovec* parts, size_t count, Touch::Kind kind, const auto& call,
                   size_t offset = 0) {
  if (count == 0 || count > IOV_MAX || parts == nullptr) return call();
  const Loan loan(reinterpret_cast<std::uintptr_t>(parts->iov_base), parts->iov_len, kind);
  const ssize_t used = with_loans(parts + 1, count - 1, kind, call, offset + parts->iov_len);
  if (std::cmp_greater(used, offset)) loan.note_use(used - offset);
  return used;
}

}  // namespace

/// Defines a function that calls the real one while it holds a loan. Its result counts the items of
/// `item_size` that it used.
#define LENDING(Result, function, item_size, loan, parameters, arguments) \
  extern "C" Result function parameters {                                 \
    const Loan held = loan;                                               \
    const Result result = REAL(function) arguments;                       \
    if (result > 0) held.note_use(result*(item_size));                    \
    return result;                                                        \
  }

/// The same for one whose bytes are in parts.
#define LENDING_PARTS(function, kind, parts, count, parameters, arguments)                        \
  extern "C" ssize_t function parameters {                                                        \
    return with_loans(parts, count, Touch::Kind::kind, [&] { return REAL(function) arguments; }); \
  }

// clang-format off
LENDING(ssize_t, read, 1, to_write(to, n), (int file, void* to, size_t n), (file, to, n))
LENDING(ssize_t, write, 1, to_read(from, n), (int file, const void* from, size_t n), (file, from, n))
LENDING(ssize_t, pread, 1, to_write(to, n),
        (int file, void* to, size_t n, off_t at), (file, to, n, at))
LENDING(ssize_t, pread64, 1, to_write(to, n),
        (int file, void* to, size_t n, off_t at), (file, to, n, at))
LENDING(ssize_t, pwrite, 1, to_read(from, n),
        (int file, const void* from, size_t n, off_t at), (file, from, n, at))
LENDING(ssize_t, pwrite64, 1, to_read(from, n),
        (int file, const void* from, size_t n, off_t at), (file, from, n, at))
LENDING(ssize_t, recv, 1, to_write(to, n),
        (int file, void* to, size_t n, int how), (file, to, n, how))
LENDING(ssize_t, send, 1, to_read(from, n),
        (int file, const void* from, size_t n, int how), (file, from, n, how))
LENDING(ssize_t, recvfrom, 1, to_write(to, n),
        (int file, void* to, size_t n, int how, sockaddr* peer, socklen_t* size),
        (file, to, n, how, peer, size))
LENDING(ssize_t, sendto, 1, to_read(from, n),
        (int file, const void* from, size_t n, int how, const sockaddr* peer, socklen_t size),
        (file, from, n, how, peer, size))
LENDING(ssize_t, getrandom, 1, to_write(to, n), (void* to, size_t n, unsigned how), (to, n, how))

LENDING(size_t, fread, size, to_write(to, size * n),
        (void* to, size_t size, size_t n, FILE* file), (to, size, n, file))
LENDING(size_t, fread_unlocked, size, to_write(to, size * n),
        (void* to, size_t size, size_t n, FILE* file), (to, size, n, file))
LENDING(size_t, fwrite, size, to_read(from, size * n),
        (const void* from, size_t size, size_t n, FILE* file), (from, size, n, file))
LENDING(size_t, fwrite_unlocked, size, to_read(from, size * n),
        (const void* from, size_t size, size_t n, FILE* file), (from, size, n, file))
LENDING(int, fputs, 0, of_text(text), (const char* text, FILE* file), (text, file))
LENDING(int, puts, 0, of_text(text), (const char* text), (text))

// What a program calls instead when it is compiled with _FORTIFY_SOURCE.
LENDING(ssize_t, __read_chk, 1, to_write(to, n),
        (int file, void* to, size_t n, size_t room), (file, to, n, room))
LENDING(ssize_t, __pread_chk, 1, to_write(to, n),
        (int file, void* to, size_t n, off_t at, size_t room), (file, to, n, at, room))
LENDING(ssize_t, __pread64_chk, 1, to_write(to, n),
        (int file, void* to, size_t n, off_t at, size_t room), (file, to, n, at, room))
LENDING(ssize_t, __recv_chk, 1, to_write(to, n),
        (int file, void* to, size_t n, size_t room, int how), (file, to, n, room, how))
LENDING(size_t, __fread_chk, size, to_write(to, size * n),
        (void* to, size_t room, size_t size, size_t n, FILE* file), (to, room, size, n, file))

LENDING(int, poll, 0, to_write(files, n * sizeof *files),
        (pollfd* files, nfds_t n, int time), (files, n, time))

LENDING_PARTS(readv, write, parts, n, (int file, const iovec* parts, int n), (file, parts, n))
LENDING_PARTS(writev, read, parts, n, (int file, const iovec* parts, int n), (file, parts, n))
LENDING_PARTS(preadv, write, parts, n,
              (int file, const iovec* parts, int n, off_t at), (file, parts, n, at))
LENDING_PARTS(pwritev, read, parts, n,
              (int file, const iovec* parts, int n, off_t at), (file, parts, n, at))
LENDING_PARTS(recvmsg, write, message->msg_iov, message->msg_iovlen,
              (int file, msghdr* message, int how), (file, message, how))
LENDING_PARTS(sendmsg, read, message->msg_iov, message->msg_iovlen,
              (int file, const msghdr* message, int how), (file, message, how))
// clang-format on

FILE* fopen(const char* path, const char* mode) {
  const Loan held = of_text(path);
  return REAL(fopen)(path, mode);
}

FILE* fopen64(const char* path, const char* mode) {
  const Loan held = of_text(path);
  return REAL(fopen64)(path, mode);
}
