#pragma once

#include <pthread.h>

#include <array>
#include <span>

#include "model/trace/access.h"

// The host's own loads and stores make no call, so they are found by protecting the pages that work
// in flight is using. That needs a say in the program's signal handlers and system calls, so it is
// a library of its own, which is preloaded. This is how a recorder talks to it.
namespace overlab::host {

inline constexpr const char* guard_library = "liboverlab-guard.so";
/// The library's `Guard* ()`.
inline constexpr const char* guard_function = "overlab_guard";

inline constexpr ByteRange all_bytes{0, ~std::uint64_t{0}};

/// What work in flight does with some bytes. A later one forbids the host more.
enum class Use : std::uint8_t { none, read, written };

struct Busy {
  Use use = Use::none;
  bool known =
      true;  ///< else a kernel's bytes are still to be measured, and these may be among them
  /// No work is using them, but they are managed memory that is on a device. A touch is no mistake.
  bool away = false;

  bool operator==(const Busy&) const = default;
};

/// One place in the program that touched busy bytes. A loop is seen only here and there.
struct Touch {
  enum class Kind : std::uint8_t {
    read,
    write,
    wait,  ///< the thread read these bytes again and again until they changed: they are a flag
    peek,  ///< it read them again and again while it was waiting for another flag
  };

  Kind kind = Kind::read;
  pthread_t thread{};
  ByteRange first;
  std::uint32_t count = 1;  ///< of such ranges, `step` bytes apart
  std::uint64_t step = 0;
  bool fetches = false;                    ///< the bytes were only away
  std::array<std::uintptr_t, 32> stack{};  ///< innermost first, and then zeros
};

/// Any thread may call it.
class Guard {
 public:
  /// Both are optional, and are called in a signal handler.
  struct Hooks {
    /// False on a thread that does a simulated device's work.
    bool (*runs_the_program)() = nullptr;
    /// Brackets time that the program would not have spent by itself.
    void (*pause_clock)(bool paused) = nullptr;
  };

  virtual void start(const Hooks& hooks) = 0;
  /// Opens every page, for good.
  virtual void stop() = 0;

  /// The bytes' pages must hold nothing but buffers of the program's.
  virtual void set(ByteRange bytes, Busy busy) = 0;
  /// Work that may write these bytes has been queued. See OldValues.
  virtual void keep_old_values(ByteRange bytes) = 0;
  /// The host may know that they have been written.
  virtual void forget_old_values(ByteRange bytes) = 0;
  /// Protects the pages that were opened for a loop, or for CUDA itself.
  virtual void close_again() = 0;

  /// While a thread is inside CUDA, what it touches is not the program's doing.
  virtual void enter_cuda() = 0;
  virtual void leave_cuda() = 0;
  /// The calling thread is about to do something other than wait.
  virtual void end_polling() = 0;

  /// Whether it stopped by itself, because the system would not protect some pages.
  virtual bool has_given_up() = 0;

  /// Moves the oldest touches into `room`, and returns how many.
  virtual std::size_t take(std::span<Touch> room) = 0;

 protected:
  ~Guard() = default;
};

}  // namespace overlab::host
