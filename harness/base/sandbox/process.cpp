#include "base/sandbox/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/sandbox/enclosure.h"
#include "base/sandbox/keeper/protocol.h"
#include "base/text.h"

namespace overlab::sandbox {
namespace {

using Words = std::vector<std::string>;

[[noreturn]] void fail_to_start(int error) {
  throw MachineError("cannot start a process: {}", std::strerror(error));
}

Descriptor checked(int fd) {
  if (fd < 0) fail_to_start(errno);
  return Descriptor(fd);
}

Descriptor memory_file() { return checked(::memfd_create("output", MFD_CLOEXEC)); }

std::string contents(const Descriptor& file) {
  struct stat status {};
  ::fstat(file.get(), &status);
  std::string bytes(status.st_size, '\0');
  bytes.resize(std::max<ssize_t>(0, ::pread(file.get(), bytes.data(), bytes.size(), 0)));
  return bytes;
}

fs::path keeper_program() {
  fs::path keeper = layout::lib_dir() / "overlab-keeper";
  if (fs::exists(keeper)) return keeper;
  throw MachineError("{} is missing; build or install overlab again", keeper);
}

Words keeper_words(const Command& command, const fs::path& program, const Enclosure* enclosure) {
  Words words = enclosure != nullptr ? enclosure->launcher : Words();
  words.insert(words.end(), {keeper_program(), std::to_string(command.descriptors.size())});
  if (enclosure != nullptr && command.limits.disk != 0)
    words.insert(words.end(), enclosure->writable.begin(), enclosure->writable.end());
  fs::path directory = enclosure != nullptr ? enclosure->home : ".";
  if (!command.directory.empty()) directory = fs::absolute(command.directory);
  words.insert(words.end(), {"--", directory, program});
  words.insert(words.end(), command.argv.begin(), command.argv.end());
  return words;
}

Words environment_of(const Command& command, const Enclosure* enclosure) {
  auto variables = enclosure != nullptr ? enclosure->environment : command.environment;
  for (char** entry = environ; enclosure == nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != text.npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  Words words;
  for (const auto& [name, value] : variables) words.push_back(name + '=' + value);
  return words;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// The child's descriptor `i` is `descriptors[i]`, or ours where that is negative.
int spawn(Words words, Words environment, const std::vector<int>& descriptors, bool own_session) {
  // Copies above all the targets, so that filling one slot cannot close the source of another.
  const int count = static_cast<int>(descriptors.size());
  std::vector<Descriptor> copies;
  for (int fd : descriptors) {
    copies.push_back(fd < 0 ? Descriptor() : checked(::fcntl(fd, F_DUPFD_CLOEXEC, count)));
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int slot = 0; slot < count; ++slot) {
    if (copies[slot]) ::posix_spawn_file_actions_adddup2(&actions, copies[slot].get(), slot);
  }

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (own_session ? POSIX_SPAWN_SETSID : 0));
  pid_t pid = -1;
  const int error = ::posix_spawn(&pid, words[0].c_str(), &actions, &attributes,
                                  pointers_to(words).data(), pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_to_start(error);
  return pid;
}

}  // namespace

std::string Outcome::describe() const {
  switch (ending) {
    case Ending::exited:
      return fmt::format("exited with status {}", code);
    case Ending::signalled:
      return fmt::format("was killed by signal {} ({})", code, ::strsignal(code));
    case Ending::stopped:
      return "was stopped";
    case Ending::time_limit:
      return "ran past its time limit";
    case Ending::memory_limit:
      return "used more memory than its limit";
    case Ending::task_limit:
      return "started more threads and processes than its limit";
    case Ending::output_limit:
      return "printed more than its limit";
    case Ending::disk_limit:
      return "wrote more to disk than its limit";
  }
  return {};
}

Process::Process(const Command& command)
    : name_(command.argv.at(0)),
      own_session_(command.streams != Streams::inherited),
      output_(memory_file()),
      errors_(memory_file()),
      complaints_(memory_file()) {
  const fs::path program = find_program(name_);
  if (program.empty()) throw MachineError("cannot run {}: no such program", name_);
  if (command.isolation)
    enclosure_ = std::make_unique<Enclosure>(command, keeper_program(), program);

  std::array<int, 2> ends;
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_to_start(errno);
  }
  control_ = Descriptor(ends[0]);
  const Descriptor keepers_end(ends[1]);
  keeper::Orders orders{command.limits, own_session_, command.streams == Streams::merged};
  if (enclosure_) orders.restrictions = enclosure_->restrictions;
  if (::send(control_.get(), &orders, sizeof orders, MSG_NOSIGNAL) < 0) fail_to_start(errno);

  const Descriptor nothing = checked(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  std::vector<int> descriptors{-1, -1, -1};
  if (own_session_) descriptors = {nothing.get(), complaints_.get(), complaints_.get()};
  descriptors.insert(descriptors.end(), command.descriptors.begin(), command.descriptors.end());
  descriptors.insert(descriptors.end(), {keepers_end.get(), output_.get(), errors_.get()});
  descriptors.push_back(orders.restrictions.landlock ? enclosure_->ruleset.get() : nothing.get());
  pid_ = spawn(keeper_words(command, program, enclosure_.get()),
               environment_of(command, enclosure_.get()), descriptors, own_session_);
}

Process::~Process() {
  if (pid_ < 0) return;
  signal(keeper::stop_request);
  reap();
}

const Outcome& Process::wait() {
  if (pid_ >= 0) reap();
  if (!outcome_) throw MachineError(fault_);
  return *outcome_;
}

const Outcome* Process::wait_for(std::chrono::milliseconds patience) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + patience;
  pollfd ended{control_.get(), POLLIN, 0};
  while (pid_ >= 0 && ended.revents == 0) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (::poll(&ended, 1, std::max<long>(0, left.count())) == 0) return nullptr;
  }
  return &wait();
}

const Outcome& Process::stop() {
  signal(keeper::stop_request);
  return wait();
}

void Process::signal(int number) {
  ::send(control_.get(), &number, sizeof number, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void Process::reap() {
  keeper::Report report;
  ssize_t count = 0;
  // A keeper that ends with a request unread resets the socket; its report is still there.
  do {
    count = ::recv(control_.get(), &report, sizeof report, 0);
  } while (count < 0 && (errno == EINTR || errno == ECONNRESET));
  const bool reported = count == sizeof report;
  if (!reported && own_session_) ::kill(-pid_, SIGKILL);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  enclosure_.reset();

  if (!reported || report.interrupted) {
    const std::string said(trim(contents(complaints_)));
    fault_ = said.empty() ? fmt::format("{} was ended from outside", name_)
                          : fmt::format("cannot start a sandbox: {}", said);
  } else if (report.start_error != 0) {
    fault_ = fmt::format("cannot run {}: {}", name_, std::strerror(report.start_error));
  } else {
    outcome_ = Outcome{report.ending,     report.code,       contents(output_),
                       contents(errors_), report.output_cut, report.cpu_seconds};
  }
}

Outcome run(const Command& command) { return Process(command).wait(); }

fs::path find_program(const std::string& name) {
  const auto runnable = [](const fs::path& path) {
    return is_file(path) && ::access(path.c_str(), X_OK) == 0;
  };
  if (contains(name, "/")) return runnable(name) ? fs::absolute(name) : fs::path();
  for (const std::string& folder : split(environment_value("PATH", "/usr/bin:/bin"), ':')) {
    if (runnable(fs::path(folder) / name)) return fs::absolute(fs::path(folder) / name);
  }
  return {};
}

}  // namespace overlab::sandbox
