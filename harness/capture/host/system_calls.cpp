// The C library's functions that hand a buffer of the program's to the system.
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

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

ssize_t with_loans(const iovec* parts, int count, Touch::Kind kind, const auto& call) {
  if (count <= 0 || parts == nullptr) return call();
  const Loan loan(reinterpret_cast<std::uintptr_t>(parts->iov_base), parts->iov_len, kind);
  return with_loans(parts + 1, count - 1, kind, call);
}

}  // namespace

/// Defines a function that calls the real one while it holds a loan.
#define LENDING(Result, function, loan, parameters, arguments) \
  extern "C" Result function parameters {                      \
    const Loan held = loan;                                    \
    return REAL(function) arguments;                           \
  }

// clang-format off
LENDING(ssize_t, read, to_write(to, n), (int file, void* to, size_t n), (file, to, n))
LENDING(ssize_t, write, to_read(from, n), (int file, const void* from, size_t n), (file, from, n))
LENDING(ssize_t, pread, to_write(to, n), (int file, void* to, size_t n, off_t at), (file, to, n, at))
LENDING(ssize_t, pread64, to_write(to, n), (int file, void* to, size_t n, off_t at), (file, to, n, at))
LENDING(ssize_t, pwrite, to_read(from, n),
        (int file, const void* from, size_t n, off_t at), (file, from, n, at))
LENDING(ssize_t, pwrite64, to_read(from, n),
        (int file, const void* from, size_t n, off_t at), (file, from, n, at))
LENDING(ssize_t, recv, to_write(to, n), (int file, void* to, size_t n, int how), (file, to, n, how))
LENDING(ssize_t, send, to_read(from, n),
        (int file, const void* from, size_t n, int how), (file, from, n, how))
LENDING(ssize_t, recvfrom, to_write(to, n),
        (int file, void* to, size_t n, int how, sockaddr* peer, socklen_t* size),
        (file, to, n, how, peer, size))
LENDING(ssize_t, sendto, to_read(from, n),
        (int file, const void* from, size_t n, int how, const sockaddr* peer, socklen_t size),
        (file, from, n, how, peer, size))
LENDING(ssize_t, getrandom, to_write(to, n), (void* to, size_t n, unsigned how), (to, n, how))

LENDING(size_t, fread, to_write(to, size * n),
        (void* to, size_t size, size_t n, FILE* file), (to, size, n, file))
LENDING(size_t, fread_unlocked, to_write(to, size * n),
        (void* to, size_t size, size_t n, FILE* file), (to, size, n, file))
LENDING(size_t, fwrite, to_read(from, size * n),
        (const void* from, size_t size, size_t n, FILE* file), (from, size, n, file))
LENDING(size_t, fwrite_unlocked, to_read(from, size * n),
        (const void* from, size_t size, size_t n, FILE* file), (from, size, n, file))
LENDING(int, fputs, to_read(text, strlen(text)), (const char* text, FILE* file), (text, file))
LENDING(int, puts, to_read(text, strlen(text)), (const char* text), (text))

// What a program calls instead when it is compiled with _FORTIFY_SOURCE.
LENDING(ssize_t, __read_chk, to_write(to, n),
        (int file, void* to, size_t n, size_t room), (file, to, n, room))
LENDING(ssize_t, __pread_chk, to_write(to, n),
        (int file, void* to, size_t n, off_t at, size_t room), (file, to, n, at, room))
LENDING(ssize_t, __pread64_chk, to_write(to, n),
        (int file, void* to, size_t n, off_t at, size_t room), (file, to, n, at, room))
LENDING(ssize_t, __recv_chk, to_write(to, n),
        (int file, void* to, size_t n, size_t room, int how), (file, to, n, room, how))
LENDING(size_t, __fread_chk, to_write(to, size * n),
        (void* to, size_t room, size_t size, size_t n, FILE* file), (to, room, size, n, file))
// clang-format on

ssize_t readv(int file, const iovec* parts, int count) {
  return with_loans(parts, count, Touch::Kind::write,
                    [&] { return REAL(readv)(file, parts, count); });
}

ssize_t writev(int file, const iovec* parts, int count) {
  return with_loans(parts, count, Touch::Kind::read,
                    [&] { return REAL(writev)(file, parts, count); });
}
