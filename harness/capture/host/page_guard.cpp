// What a fault on a protected page means. A touch of busy bytes is noted for the recorder. An
// innocent neighbour on the same page is stepped over: the page is opened for one instruction.
// Nothing here allocates, since the fault may have struck inside malloc.
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <utility>

#include "capture/host/faults.h"
#include "capture/host/pages.h"
#include "capture/host/polls.h"
#include "capture/host/touches.h"

namespace overlab::host {
namespace {

/// A step takes some 15 us. Once these are spent, a page that the program works on is left open
/// until its next CUDA call, which earns it a few more.
constexpr std::int64_t first_steps = 50'000;
constexpr std::int64_t steps_for_each_call = 16;
/// The same for reads in a row of bytes that turn out to be no flag.
constexpr std::int64_t first_poll_steps = 100'000;
constexpr std::uint64_t few_bytes = 16 << 10;

struct ThreadState {
  bool has_lock = false;
  int inside_cuda = 0;
  std::uint64_t version_seen = 0;
  std::array<ByteRange, 4> stepping{};  ///< one instruction can touch several pages
  std::size_t stepping_count = 0;
};
thread_local ThreadState self;

/// Not a mutex, whose functions the simulator replaces.
class Lock {
 public:
  Lock() { take(); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    give_back();
    errno = error_;
  }

  static void take() {
    self.has_lock = true;
    while (held.test_and_set(std::memory_order_acquire)) sched_yield();
  }
  static void give_back() {
    held.clear(std::memory_order_release);
    self.has_lock = false;
  }

 private:
  static inline std::atomic_flag held;
  int error_ = errno;
};

bool forbids(Busy busy, bool write) {
  return write ? busy.use != Use::none : busy.use == Use::written;
}

class PageGuard final : public Guard {
 public:
  void start(const Hooks& hooks) override {
    hooks_ = hooks;
    touches_.add(Touch::Kind::read, {});  // the first walk of a stack may allocate
    Touch unused;
    touches_.take({&unused, 1});
    catch_faults();
  }

  void stop() override {
    const Lock lock;
    for (Poll& poll : polls_) conclude(poll);
    pages_.open_all();
  }

  void set(ByteRange bytes, Busy busy) override {
    const Lock lock;
    lowest_ = std::min(lowest_.load(), pages_of(bytes).begin);
    highest_ = std::max(highest_.load(), pages_of(bytes).end);
    pages_.set(bytes, busy);
  }

  void close_again() override {
    const Lock lock;
    steps_left_ = std::max(steps_left_, steps_for_each_call);
    poll_steps_left_ = std::max(poll_steps_left_, steps_for_each_call);
    pages_.close_again();
  }

  void enter_cuda() override { ++self.inside_cuda; }
  void leave_cuda() override { self.inside_cuda = std::max(self.inside_cuda - 1, 0); }

  void end_polling() override {
    const Lock lock;
    conclude(own_poll());
  }

  std::size_t take(std::span<Touch> room) override {
    const Lock lock;
    return touches_.take(room);
  }

  bool may_protect(ByteRange bytes) const { return lowest_ < bytes.end && bytes.begin < highest_; }

  Answer on_fault(const Fault& fault) {
    const std::uint64_t address = fault.address;
    const ByteRange byte{address, address + 1};
    if (!may_protect(byte)) return Answer::not_ours;
    if (self.has_lock) {  // a signal handler of the program's has interrupted the guard
      if (pages_.closed_around(address).size() == 0) return Answer::not_ours;
      pages_.open_briefly(byte);
      return Answer::try_again;
    }
    const PausedClock paused(hooks_);
    const Lock lock;
    const ByteRange closed = pages_.closed_around(address);
    if (closed.size() == 0) {
      const bool changed = std::exchange(self.version_seen, pages_.version()) != pages_.version();
      return changed ? Answer::try_again : Answer::not_ours;
    }
    if (runs_the_program()) return on_programs_fault(fault);
    for (Poll& poll : polls_) {
      if (!poll.is_own()) poll.note_opening(closed);
    }
    return open(closed, true);
  }

  void after_step() {
    if (self.has_lock) return;
    const PausedClock paused(hooks_);
    const Lock lock;
    while (self.stepping_count > 0) pages_.close(self.stepping[--self.stepping_count]);
  }

  bool has_given_up() override {
    const Lock lock;
    return pages_.has_failed();
  }

  std::size_t lend(ByteRange bytes) {
    const Lock lock;
    return pages_.lend(bytes);
  }

  void note(ByteRange bytes, Touch::Kind kind) {
    const Lock lock;
    for (std::uint64_t at = bytes.begin; at < bytes.end && runs_the_program();) {
      const auto [run, busy] = pages_.busy_at(at);
      if (forbids(busy, kind == Touch::Kind::write)) {
        conclude(own_poll());
        touches_.add(kind, {at, std::min(run.end, bytes.end)});
      }
      at = run.end;
    }
  }

  void take_back(std::size_t loan) {
    const Lock lock;
    pages_.take_back(loan);
  }

 private:
  struct PausedClock {
    explicit PausedClock(const Hooks& hooks) : pause(hooks.pause_clock) {
      if (pause != nullptr) pause(true);
    }
    ~PausedClock() {
      if (pause != nullptr) pause(false);
    }
    void (*pause)(bool);
  };

  bool runs_the_program() const {
    return hooks_.runs_the_program != nullptr ? hooks_.runs_the_program() : self.inside_cuda == 0;
  }

  Answer open(ByteRange bytes, bool for_writing) {
    pages_.open(bytes, for_writing);
    return Answer::try_again;
  }

  Answer step(ByteRange byte) {
    if (!can_step || self.stepping_count == self.stepping.size()) return open(byte, true);
    self.stepping[self.stepping_count++] = byte;
    pages_.open_briefly(byte);
    return Answer::step;
  }

  Answer on_programs_fault(const Fault& fault) {
    const ByteRange byte{fault.address, fault.address + 1};
    // It may be a lock's, which the system must be able to read whenever a thread has to wait.
    if (fault.is_atomic && pages_.lend_for_good(byte)) return Answer::try_again;
    const auto [run, busy] = pages_.busy_at(fault.address);
    if (!forbids(busy, fault.write)) return steps_left_-- > 0 ? step(byte) : open(byte, true);

    Poll& poll = own_poll();
    const bool again = poll.is_continued_by(fault);
    if (again && poll_steps_left_-- > 0) return read(poll, fault);
    conclude(poll);
    const bool is_loop = touches_.add(fault.write ? Touch::Kind::write : Touch::Kind::read, byte);
    if (again || !can_step) return open(byte, fault.write);
    if (!is_loop) return fault.write ? step(byte) : read(poll, fault);
    if (busy.known) return open(run, fault.write);
    // Any of a kernel's bytes may turn out to matter: each of a few, or else one in each page.
    return run.size() <= few_bytes && steps_left_-- > 0 ? step(byte) : open(byte, fault.write);
  }

  Poll& own_poll() {
    auto* found = std::ranges::find_if(polls_, &Poll::is_own);
    if (found != polls_.end()) return *found;
    return *std::ranges::min_element(polls_, {}, &Poll::reads) = {};
  }

  Answer read(Poll& poll, const Fault& fault) {
    const Answer answer = step({fault.address, fault.address + 1});
    poll.note_read(fault);
    return answer;
  }

  void conclude(Poll& slot) {
    const Poll poll = std::exchange(slot, {});
    const ByteRange byte{poll.address(), poll.address() + 1};
    if (!poll.may_be_a_wait()) return;
    const bool readable = pages_.closed_around(byte.begin).size() > 0;  // else it may be gone
    if (readable) pages_.open_briefly(byte);
    if (poll.was_a_wait(readable)) {
      touches_.add(Touch::Kind::wait, byte, poll.thread());
      poll_steps_left_ += poll.reads();
    }
    if (readable) pages_.close(byte);
  }

  Hooks hooks_;
  Pages pages_;
  Touches touches_;
  std::array<Poll, 16> polls_;
  std::int64_t steps_left_ = first_steps;
  std::int64_t poll_steps_left_ = first_poll_steps;
  std::atomic<std::uint64_t> lowest_ = ~std::uint64_t{0};
  std::atomic<std::uint64_t> highest_ = 0;
};

/// Null until a recorder asks for it, and then never destroyed.
std::atomic<PageGuard*> guard = nullptr;

}  // namespace

Answer on_fault(const Fault& fault) { return guard.load()->on_fault(fault); }

void after_step() { guard.load()->after_step(); }

Loan::Loan(std::uint64_t address, std::size_t size, Touch::Kind kind)
    : bytes_(Access{.address = address, .size = size}.extent()), kind_(kind) {
  PageGuard* const active = guard;
  taken_ = active != nullptr && size > 0 && !self.has_lock && active->may_protect(bytes_);
  if (taken_) number_ = active->lend(bytes_);
}

void Loan::note_use(std::size_t size) const {
  size = std::min<std::size_t>(size, bytes_.size());
  if (taken_) guard.load()->note({bytes_.begin, bytes_.begin + size}, kind_);
}

Loan::~Loan() {
  if (taken_) guard.load()->take_back(number_);
}

extern "C" Guard* overlab_guard() {
  if (guard != nullptr) return guard;
  guard = new PageGuard;
  pthread_atfork(Lock::take, Lock::give_back, [] {
    Lock::give_back();
    guard.load()->stop();  // a child cannot use its parent's CUDA
  });
  return guard;
}

}  // namespace overlab::host
