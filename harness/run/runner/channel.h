#pragma once

#include <mutex>
#include <optional>

#include "capture/record/recorder.h"
#include "model/format/file.h"
#include "run/runner/protocol.h"

namespace overlab::runner {

/// Ends the process at once: neither CUDA's clean-up nor the solution's destructors are waited for.
[[noreturn]] void leave(int status);

/// The runner's end of the socket. It leaves when the parent has gone.
class Channel {
 public:
  template <class Message>
  static Message receive() {
    Message message;
    receive(&message, sizeof message);
    return message;
  }

  static void send_failure(const Failure& failure);
  /// Sends the rows that the parent lacks.
  void send_rows(Reply reply, record::Recorder& recorder, const std::optional<Phase>& phase,
                 const std::optional<Failure>& failure = std::nullopt);

 private:
  static void receive(void* message, std::size_t size);

  TraceMark sent_;  ///< guarded by the recorder's lock
};

}  // namespace overlab::runner
