#include "run/program/kept_input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>

#include <array>
#include <climits>
#include <cstring>

#include "base/error.h"

namespace overlab::program {
namespace {

constexpr char end_of_input = '\x04';

struct Channel {
  Descriptor receiving;
  Descriptor sending;
};

/// It holds one page, so it has room only when the child has read all that was in it.
Channel small_pipe() {
  std::array ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) == 0) fcntl(ends[1], F_SETPIPE_SZ, PIPE_BUF);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// The C library shows a prompt before it reads only if it reads from a terminal.
Channel silent_terminal() {
  Descriptor sending(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!sending || unlockpt(sending.get()) != 0) return small_pipe();
  Descriptor receiving(open(ptsname(sending.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios settings{};
  tcgetattr(receiving.get(), &settings);
  settings.c_lflag = ICANON;
  settings.c_iflag = 0;
  settings.c_cc[VEOF] = end_of_input;
  tcsetattr(receiving.get(), TCSANOW, &settings);
  return {std::move(receiving), std::move(sending)};
}

/// What has been typed is the shell's while we are a background job.
bool is_in_background(int terminal) {
  const pid_t group = tcgetpgrp(terminal);
  return group > 0 && group != getpgrp();
}

void copy_rest(int from, off_t offset, int to) {
  std::array<char, 1 << 16> bytes;
  for (ssize_t count = 0; (count = pread(from, bytes.data(), bytes.size(), offset)) > 0;) {
    write_all(to, {bytes.data(), static_cast<std::size_t>(count)});
    offset += count;
  }
}

}  // namespace

KeptInput::KeptInput(const fs::path& copy)
    : file_(copy), copy_(open(copy.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  struct stat status {};
  if (fstat(STDIN_FILENO, &status) != 0) return;
  const bool is_terminal = isatty(STDIN_FILENO) != 0;
  if (!is_terminal && !S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) {
    std::error_code ignored;
    const fs::path path = fs::read_symlink("/proc/self/fd/0", ignored);
    const off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (offset <= 0 && access(path.c_str(), R_OK) == 0) {
      file_ = path;
    } else if (S_ISREG(status.st_mode)) {
      copy_rest(STDIN_FILENO, offset, copy_.get());
    }
    return;
  }

  Channel channel = is_terminal ? silent_terminal() : small_pipe();
  input_ = Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  stop_ = Descriptor(eventfd(0, EFD_CLOEXEC));
  if (!copy_ || !input_ || !stop_ || dup2(channel.receiving.get(), STDIN_FILENO) < 0) {
    throw MachineError("cannot pass on the standard input: {}", std::strerror(errno));
  }
  sending_ = std::move(channel.sending);
  passer_ = std::thread([=, this] {
    if (S_ISFIFO(status.st_mode)) {
      pass_pipe();
    } else {
      pass_stream(is_terminal);
    }
    sending_.reset();
  });
}

KeptInput::~KeptInput() {
  if (!passer_.joinable()) return;
  eventfd_write(stop_.get(), 1);
  passer_.join();
  dup2(input_.get(), STDIN_FILENO);
}

/// False once it is time to stop.
bool KeptInput::wait_for(const Descriptor& end, short event) const {
  std::array<pollfd, 2> watched{{{stop_.get(), POLLIN}, {end.get(), event}}};
  while (poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) continue;
  return watched[0].revents == 0;
}

std::string KeptInput::take(std::size_t most) const {
  std::string bytes(most, '\0');
  bytes.resize(std::max<ssize_t>(read(input_.get(), bytes.data(), most), 0));
  write_all(copy_.get(), bytes);
  return bytes;
}

void KeptInput::pass_pipe() {
  for (bool goes_on = true; goes_on && wait_for(input_, POLLIN);) {
    const ssize_t offered = tee(input_.get(), sending_.get(), PIPE_BUF, SPLICE_F_NONBLOCK);
    if (offered < 0 && errno != EAGAIN) return pass_stream(false);
    if (offered == 0) return;
    if (offered < 0) continue;
    goes_on = wait_for(sending_, POLLOUT);
    int unread = 0;
    if (!goes_on) ioctl(sending_.get(), FIONREAD, &unread);
    if (offered > unread) take(offered - unread);
  }
}

void KeptInput::pass_stream(bool is_terminal) {
  while (wait_for(sending_, POLLOUT) && wait_for(input_, POLLIN)) {
    if (is_terminal && is_in_background(input_.get())) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      continue;
    }
    std::string bytes = take(PIPE_BUF / 2);
    const bool has_hung_up = is_terminal && isatty(input_.get()) == 0;
    if (has_hung_up || (bytes.empty() && !is_terminal)) return;
    if (is_terminal && bytes.size() < PIPE_BUF / 2 && !bytes.ends_with('\n')) bytes += end_of_input;
    write_all(sending_.get(), bytes);
  }
}

}  // namespace overlab::program
