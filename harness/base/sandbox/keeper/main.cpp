// The keeper stands between overlab and each program that it starts.
//
// How this works: the keeper is the program's parent and the reaper of all its orphans (inside
// bubblewrap, process 1), so nothing that the program starts can get away. It copies the output,
// measures the tree against the limits, and listens on a socket to its owner. When the program
// ends, a limit is passed or the socket closes, it kills the tree and reports. The kernel closes
// that socket however the owner dies, which no handler in the owner could promise.

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "base/descriptor.h"
#include "base/sandbox/keeper/protocol.h"
#include "base/sandbox/keeper/restrictions.h"
#include "base/sandbox/keeper/usage.h"

namespace overlab::sandbox::keeper {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

struct Pipe {
  Descriptor out;
  Descriptor in;

  bool open() {
    std::array<int, 2> ends;
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return false;
    out = Descriptor(ends[0]);
    in = Descriptor(ends[1]);
    return true;
  }
};

struct Capture {
  Pipe pipe;
  int sink = -1;
  std::uint64_t seen = 0;
};

/// Another thread of the owner may have had a file open without close-on-exec.
void close_from(int first) {
  DIR* open = ::opendir("/proc/self/fd");
  if (open == nullptr) return;
  while (const dirent* entry = ::readdir(open)) {
    const int fd = std::atoi(entry->d_name);
    if (fd >= first && fd != ::dirfd(open)) ::close(fd);
  }
  ::closedir(open);
}

class Keeper {
 public:
  explicit Keeper(char** argv) : own_(3 + std::atoi(argv[1])), control_(own_ + control_slot) {
    for (argv += 2; std::string_view(*argv) != "--"; ++argv) watched_.push_back(*argv);
    command_ = argv + 1;
    captures_[0].sink = own_ + output_slot;
    captures_[1].sink = own_ + errors_slot;
  }

  int run() {
    close_from(own_ + slot_count);
    for (int slot = 0; slot < slot_count; ++slot) ::fcntl(own_ + slot, F_SETFD, FD_CLOEXEC);
    if (::recv(control_, &orders_, sizeof orders_, 0) != sizeof orders_) return EXIT_FAILURE;

    report_.start_error = start();
    if (report_.start_error == 0) report_.ending = watch();
    kill_tree();
    for (Capture& capture : captures_) {
      while (copy(capture)) {
      }
    }
    rusage used{};
    ::getrusage(RUSAGE_CHILDREN, &used);
    for (const timeval& time : {used.ru_utime, used.ru_stime}) {
      report_.cpu_seconds += time.tv_sec + time.tv_usec / 1e6;
    }
    ::send(control_, &report_, sizeof report_, MSG_NOSIGNAL);
    return EXIT_SUCCESS;
  }

 private:
  /// Returns errno, or 0.
  int start() {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t handled;
    ::sigemptyset(&handled);
    for (int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) ::sigaddset(&handled, number);
    ::sigprocmask(SIG_BLOCK, &handled, nullptr);
    signals_ = Descriptor(::signalfd(-1, &handled, SFD_CLOEXEC));

    Pipe failure;
    if (!signals_ || !failure.open()) return errno;
    if (orders_.capture && !(captures_[0].pipe.open() && captures_[1].pipe.open())) return errno;
    child_ = ::fork();
    if (child_ < 0) return errno;
    if (child_ == 0) {
      ::sigprocmask(SIG_UNBLOCK, &handled, nullptr);
      become_program();
      const int error = errno;
      write_all(failure.in.get(), {reinterpret_cast<const char*>(&error), sizeof error});
      ::_exit(EXIT_FAILURE);
    }
    if (orders_.restrictions.wanted) group_ = child_;
    ::prctl(PR_SET_DUMPABLE, 0);  // so that the program cannot reach our descriptors by /proc

    for (int fd = 3; fd < own_; ++fd) ::close(fd);
    for (Capture& capture : captures_) {
      capture.pipe.in.reset();
      ::fcntl(capture.pipe.out.get(), F_SETFL, O_NONBLOCK);
    }
    failure.in.reset();
    int error = 0;
    return ::read(failure.out.get(), &error, sizeof error) == sizeof error ? error : 0;
  }

  /// Returns only on failure.
  void become_program() const {
    if (orders_.capture) {
      ::dup2(captures_[0].pipe.in.get(), STDOUT_FILENO);
      ::dup2(captures_[orders_.merge ? 0 : 1].pipe.in.get(), STDERR_FILENO);
      const rlimit no_core{};
      ::setrlimit(RLIMIT_CORE, &no_core);
    }
    if (orders_.limits.memory != 0) {  // if the machine runs out first, this is the one to kill
      const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
      write_all(score.get(), "1000");
    }
    if (::chdir(command_[0]) != 0) return;
    const Restrictions& restrictions = orders_.restrictions;
    if (restrictions.wanted && !restrict_self(restrictions, own_ + ruleset_slot)) return;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // last, because a change of user clears it
    ::execv(command_[1], command_ + 2);
  }

  Ending watch() {
    const Limits& limits = orders_.limits;
    const Clock::time_point deadline =
        limits.time.count() == 0 ? Clock::time_point::max() : Clock::now() + limits.time;
    const bool measures = limits.memory != 0 || limits.tasks != 0 || limits.disk != 0;
    Clock::time_point next_measure =
        measures ? Clock::now() + shortest_pause : Clock::time_point::max();
    while (true) {
      std::array<pollfd, 4> events{{{signals_.get(), POLLIN, 0},
                                    {control_, POLLIN, 0},
                                    {captures_[0].pipe.out.get(), POLLIN, 0},
                                    {captures_[1].pipe.out.get(), POLLIN, 0}}};
      const auto pause =
          std::chrono::ceil<milliseconds>(std::min(deadline, next_measure) - Clock::now());
      ::poll(events.data(), events.size(), std::clamp<long>(pause.count(), 0, 60'000));

      std::optional<Ending> ending;
      if (events[0].revents != 0 && (ending = take_signal())) return *ending;
      if (events[1].revents != 0 && !take_request()) return Ending::stopped;
      if (events[2].revents != 0) copy(captures_[0]);
      if (events[3].revents != 0) copy(captures_[1]);
      if (passes(captures_[0].seen + captures_[1].seen, limits.output)) return Ending::output_limit;

      const Clock::time_point now = Clock::now();
      if (now >= deadline) return Ending::time_limit;
      if (now >= next_measure) {
        if ((ending = measure())) return *ending;
        // Outside bubblewrap this reads all of /proc, which is slow on a crowded machine.
        const auto affordable = std::chrono::ceil<milliseconds>(50 * (Clock::now() - now));
        next_measure = now + std::clamp(affordable, shortest_pause, longest_pause);
      }
    }
  }

  std::optional<Ending> take_signal() {
    signalfd_siginfo signal{};
    if (::read(signals_.get(), &signal, sizeof signal) != sizeof signal) return std::nullopt;
    if (signal.ssi_signo != SIGCHLD) {
      // A terminal's signals reach the program too. A sandbox's own have a sender that we can see.
      if (!orders_.capture || (::getpid() == 1 && signal.ssi_pid != 0)) return std::nullopt;
      report_.interrupted = true;
      return Ending::stopped;
    }
    int status = 0;
    for (int pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (pid != child_) continue;
      child_ = -1;
      report_.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
      return WIFEXITED(status) ? Ending::exited : Ending::signalled;
    }
    return std::nullopt;
  }

  /// False when the owner wants it stopped, or has gone.
  bool take_request() const {
    int request = stop_request;
    ::recv(control_, &request, sizeof request, 0);
    if (request != stop_request) ::kill(child_, request);
    return request != stop_request;
  }

  /// False when there is nothing to read now.
  bool copy(Capture& capture) {
    std::array<char, 1 << 16> block;
    const ssize_t count = ::read(capture.pipe.out.get(), block.data(), block.size());
    if (count == 0) capture.pipe.out.reset();
    if (count <= 0) return false;
    const std::uint64_t kept = orders_.limits.output_kept;
    const std::uint64_t room = kept - std::min(kept, capture.seen);
    write_all(capture.sink, {block.data(), std::min<std::uint64_t>(count, room)});
    capture.seen += count;
    report_.output_cut |= capture.seen > kept;
    return true;
  }

  std::optional<Ending> measure() const {
    std::uint64_t tasks = 0;
    std::uint64_t memory = 0;
    std::uint64_t disk = 0;
    for (const Descendant& process : descendants()) {
      tasks += process.threads;
      memory += memory_of(process.pid);
    }
    for (const char* folder : watched_) disk += disk_use(folder);
    if (passes(tasks, orders_.limits.tasks)) return Ending::task_limit;
    if (passes(memory, orders_.limits.memory)) return Ending::memory_limit;
    if (passes(disk, orders_.limits.disk)) return Ending::disk_limit;
    return std::nullopt;
  }

  static bool passes(std::uint64_t used, std::uint64_t limit) { return limit != 0 && used > limit; }

  void kill_tree() const {
    if (child_ > 0) ::kill(child_, SIGKILL);
    if (group_ > 0) ::kill(-group_, SIGKILL);
    for (int reaped = 0; (reaped = ::waitpid(-1, nullptr, WNOHANG)) >= 0;) {
      if (reaped > 0) continue;
      if (::getpid() == 1) {
        ::kill(-1, SIGKILL);  // everything in the sandbox at once, so no fork can outrun it
      } else {
        for (const Descendant& process : descendants()) ::kill(process.pid, SIGKILL);
      }
      ::waitpid(-1, nullptr, 0);
    }
  }

  static constexpr milliseconds shortest_pause{25};
  static constexpr milliseconds longest_pause{250};

  int own_;  ///< the first descriptor that is not the program's
  int control_;
  std::vector<const char*> watched_;
  char** command_;
  Orders orders_;
  Report report_;
  Descriptor signals_;
  std::array<Capture, 2> captures_;
  int child_ = -1;
  int group_ = -1;  ///< the process group that a restricted program's tree cannot leave
};

}  // namespace
}  // namespace overlab::sandbox::keeper

int main(int argc, char** argv) {
  if (argc < 6) {
    overlab::write_all(STDERR_FILENO, "overlab-keeper is started by overlab, not by hand\n");
    return EXIT_FAILURE;
  }
  return overlab::sandbox::keeper::Keeper(argv).run();
}
