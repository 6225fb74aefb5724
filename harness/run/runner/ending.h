#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "model/trace/lab_run.h"

// Every way in which a runner can end early goes through here: a signal, exit(), an uncaught
// exception, the parent's time limit, or a failure that the runner finds itself.
namespace overlab::runner {

struct Ending {
  Failure failure;
  std::uint64_t bad_address = 0;  ///< of a segmentation fault
};

/// Call it once, from the main thread. `last_words` runs on another thread after the failure has
/// been sent, and may hang without harm.
void watch_for_endings(std::function<void(Ending)> last_words);

/// While it lives, a crash is the solution's and not overlab's. `when` completes "the solution
/// crashed ...", and must outlive it.
class Blame {
 public:
  explicit Blame(const char* when);
  Blame(const Blame&) = delete;
  Blame& operator=(const Blame&) = delete;
  ~Blame();

 private:
  const char* outer_;
};

/// Ends the runner with a failure at the calling thread's stack.
[[noreturn]] void fail(Failure::Kind kind, std::string message, std::string help = {});

}  // namespace overlab::runner
