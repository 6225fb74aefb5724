#pragma once

#include <dlfcn.h>

#include <optional>

#include "capture/host/guard.h"
#include "capture/host/loads.h"

// Between the parts of the guard's library.
namespace overlab::host {

/// The signal handlers can have the processor stop again after one instruction.
#if defined(__x86_64__)
inline constexpr bool can_step = true;
#else
inline constexpr bool can_step = false;
#endif

struct Fault {
  std::uint64_t address = 0;
  bool write = false;
  std::uint64_t instruction = 0;
  bool is_atomic = false;
  std::optional<Load> load;
};

/// What a load is to have read, in place of what it did.
struct Replacement {
  Fault fault;
  std::uint64_t value = 0;
};

enum class Answer : std::uint8_t { not_ours, try_again, step };

/// What to do about a fault of the calling thread's.
Answer on_fault(const Fault& fault);
/// The instruction has run.
std::optional<Replacement> after_step();

/// From now on faults come to `on_fault` first, whatever handlers the program has.
void catch_faults();

/// A system call fails on a protected page, and raises no signal. While one of these lives the
/// buffer's pages are open.
class Loan {
 public:
  Loan(std::uint64_t address, std::size_t size, Touch::Kind kind);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  /// The call has used this much from the buffer's start, which counts as the program's own touch.
  void note_use(std::size_t size) const;

 private:
  ByteRange bytes_;
  Touch::Kind kind_;
  bool taken_ = false;
  std::size_t number_ = 0;
};

/// The definition that the guard's own stands in front of.
#define REAL(function)                                                                           \
  [] {                                                                                           \
    static const auto real = reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function)); \
    return real;                                                                                 \
  }()

}  // namespace overlab::host
