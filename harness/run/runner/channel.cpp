#include "run/runner/channel.h"

#include <sys/socket.h>
#include <sys/syscall.h>

#include <cstdlib>

#include "base/descriptor.h"

namespace overlab::runner {
namespace {

void send(Reply reply, const std::string& text) {
  const Header header{reply, text.size()};
  std::string message(reinterpret_cast<const char*>(&header), sizeof header);
  if (!write_all(socket_descriptor, message += text)) leave(EXIT_FAILURE);
}

}  // namespace

void leave(int status) {
  while (true) ::syscall(SYS_exit_group, status);
}

void Channel::receive(void* message, std::size_t size) {
  ssize_t count = 0;
  do {
    count = ::recv(socket_descriptor, message, size, MSG_WAITALL);
  } while (count < 0 && errno == EINTR);
  if (count != static_cast<ssize_t>(size)) leave(EXIT_SUCCESS);
}

void Channel::send_failure(const Failure& failure) {
  send(Reply::failure, encode_trace({.lab = LabRun{.failures = {failure}}}));
}

void Channel::send_rows(Reply reply, record::Recorder& recorder, const std::optional<Phase>& phase,
                        const std::optional<Failure>& failure) {
  const record::Recorder::Locked trace = recorder.lock();
  trace->lab = LabRun{.jobs = {LabJob{}}};
  if (phase) trace->lab->phases.push_back(*phase);
  if (failure) trace->lab->failures.push_back(*failure);
  const std::string text = encode_trace(*trace, sent_);
  trace->lab.reset();
  sent_ = TraceMark::end_of(*trace);
  send(reply, text);
}

}  // namespace overlab::runner
