#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "run/check/gpus.h"

namespace overlab::check {
namespace {

/// The holder may be a check that someone suspended.
constexpr std::chrono::minutes longest_wait{2};

Descriptor open_lock(const std::string& uuid) {
  // Not $TMPDIR, which differs between users and jobs.
  const std::string path = "/tmp/overlab-" + uuid + ".lock";
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  Descriptor file(::open(path.c_str(), flags | O_CREAT | O_EXCL, 0444));
  if (!file) return Descriptor(::open(path.c_str(), flags));
  ::fchmod(file.get(), 0444);  // whatever the umask
  return file;
}

}  // namespace

GpuLock::GpuLock(std::vector<std::string> uuids) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + longest_wait;
  std::ranges::sort(uuids);  // everyone takes them in one order
  for (const std::string& uuid : uuids) {
    const Descriptor& file = files_.emplace_back(open_lock(uuid));
    while (::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

}  // namespace overlab::check
