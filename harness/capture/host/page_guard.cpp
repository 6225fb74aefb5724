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
#include "capture/host/touches.h"
#include "capture/host/waits.h"

namespace overlab::host {
namespace {

/// A step takes some 15 us. Once these are spent, a page that the program works on is left open
/// until its next CUDA call, which earns it a few more.
constexpr std::int64_t first_steps = 50'000;
constexpr std::int64_t steps_for_each_call = 16;
constexpr std::uint64_t few_bytes = 16 << 10;
/// A touch of managed memory fetches this much around it, as the driver does.
constexpr std::uint64_t fetched_block = 64 << 10;

struct ThreadState {
  bool has_lock = false;
  int inside_cuda = 0;
  std::uint64_t version_seen = 0;
  std::array<ByteRange, 4> stepping{};  ///< one instruction can touch several pages
  std::size_t stepping_count = 0;
  std::optional<Replacement> replacement;
  Poll* stepped_poll = nullptr;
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
  return !busy.away && (write ? busy.use != Use::none : busy.use == Use::written);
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
    waits_.settle();
    pages_.open_all();
  }

  void set(ByteRange bytes, Busy busy) override {
    const Lock lock;
    lowest_ = std::min(lowest_.load(), pages_of(bytes).begin);
    highest_ = std::max(highest_.load(), pages_of(bytes).end);
    pages_.set(bytes, busy);
  }

  void keep_old_values(ByteRange bytes) override {
    const Lock lock;
    waits_.keep_old_values(bytes);
  }

  void forget_old_values(ByteRange bytes) override {
    const Lock lock;
    waits_.forget_old_values(bytes);
  }

  void close_again() override {
    const Lock lock;
    steps_left_ = std::max(steps_left_, steps_for_each_call);
    waits_.steps_left = std::max(waits_.steps_left, steps_for_each_call);
    pages_.close_again();
  }

  void enter_cuda() override { ++self.inside_cuda; }
  void leave_cuda() override { self.inside_cuda = std::max(self.inside_cuda - 1, 0); }

  void end_polling() override {
    const Lock lock;
    waits_.end_own();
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
    waits_.note_opening(closed, false);
    pages_.open(closed, true);
    return Answer::try_again;
  }

  std::optional<Replacement> after_step() {
    if (self.has_lock) return std::nullopt;
    const PausedClock paused(hooks_);
    const Lock lock;
    // The device may have written while the page was open, just before the read.
    Poll* const poll = std::exchange(self.stepped_poll, nullptr);
    if (poll != nullptr && poll->is_own()) waits_.look_again(*poll);
    while (self.stepping_count > 0) pages_.close(self.stepping[--self.stepping_count]);
    return std::exchange(self.replacement, std::nullopt);
  }

  bool has_given_up() override {
    const Lock lock;
    return pages_.has_failed();
  }

  std::size_t lend(ByteRange bytes) {
    const Lock lock;
    waits_.forget_old_values(pages_of(bytes));
    return pages_.lend(bytes);
  }

  void note(ByteRange bytes, Touch::Kind kind) {
    const Lock lock;
    for (std::uint64_t at = bytes.begin; at < bytes.end && runs_the_program();) {
      const auto [run, busy] = pages_.busy_at(at);
      if (busy.away) touches_.add_fetch(kind, {at, std::min(run.end, bytes.end)});
      if (forbids(busy, kind == Touch::Kind::write)) {
        waits_.end_own();
        waits_.forget_old_values(all_bytes);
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

  /// What the program does there from now on is not seen.
  Answer open(ByteRange bytes, bool for_writing) {
    waits_.forget_old_values(all_bytes);
    waits_.note_opening(pages_of(bytes), !for_writing);
    pages_.open(bytes, for_writing);
    return Answer::try_again;
  }

  Answer step(ByteRange byte) {
    if (!can_step || self.stepping_count == self.stepping.size()) return open(byte, true);
    self.stepping[self.stepping_count++] = byte;
    pages_.open_briefly(byte);
    return Answer::step;
  }

  /// False unless the fault's whole page is away, so that opening it hides nothing else.
  bool fetch(const Fault& fault) {
    const auto [run, busy] = pages_.busy_at(fault.address);
    if (!busy.away) return false;
    const std::uint64_t block = fault.address / fetched_block * fetched_block;
    const ByteRange pages =
        pages_within({std::max(block, run.begin), std::min(block + fetched_block, run.end)});
    if (fault.address - pages.begin >= pages.size()) return false;
    touches_.add_fetch(fault.write ? Touch::Kind::write : Touch::Kind::read, pages);
    pages_.open(pages, fault.write);
    return true;
  }

  Answer on_programs_fault(const Fault& fault) {
    const ByteRange byte{fault.address, fault.address + 1};
    if (fetch(fault)) return Answer::try_again;
    if (fault.write) waits_.forget_old_values(fault.is_atomic ? all_bytes : widest_store_at(fault));
    // It may be a lock's, which the system must be able to read whenever a thread has to wait.
    if (fault.is_atomic && pages_.lend_for_good(byte)) return Answer::try_again;
    const auto [run, busy] = pages_.busy_at(fault.address);
    if (!forbids(busy, fault.write)) return steps_left_-- > 0 ? step(byte) : open(byte, true);

    Poll* const poll = waits_.continued_by(fault);
    if (poll != nullptr && waits_.steps_left-- > 0) return read(*poll, fault);
    if (fault.write || poll != nullptr) {
      waits_.end_own();
    } else {
      waits_.settle();
    }
    const bool is_loop = touches_.add(fault.write ? Touch::Kind::write : Touch::Kind::read, byte);
    if (poll != nullptr || !can_step) return open(byte, fault.write);
    if (fault.write && !is_loop) return step(byte);
    if (!fault.write && (!is_loop || (waits_.may_follow_another() && steps_left_-- > 0))) {
      return read(waits_.begin(fault, busy.known), fault);
    }
    if (busy.known) return open(run, fault.write);
    // Any of a kernel's bytes may turn out to matter: each of a few, or else one in each page.
    if (run.size() > few_bytes || steps_left_-- <= 0) return open(byte, fault.write);
    if (!fault.write) waits_.forget_old_values(all_bytes);
    return step(byte);
  }

  static ByteRange widest_store_at(const Fault& fault) {
    constexpr std::uint64_t widest = 64;
    return {fault.address, fault.address + widest};
  }

  Answer read(Poll& poll, const Fault& fault) {
    const Answer answer = step({fault.address, fault.address + 1});
    const std::optional<std::uint64_t> old_value = poll.note_read(fault);
    if (answer != Answer::step) return answer;
    if (old_value) {
      self.replacement = Replacement{fault, *old_value};
    } else {
      self.stepped_poll = &poll;
    }
    return answer;
  }

  Hooks hooks_;
  Pages pages_;
  Touches touches_;
  Waits waits_{pages_, touches_};
  std::int64_t steps_left_ = first_steps;
  std::atomic<std::uint64_t> lowest_ = ~std::uint64_t{0};
  std::atomic<std::uint64_t> highest_ = 0;
};

/// Null until a recorder asks for it, and then never destroyed.
std::atomic<PageGuard*> guard = nullptr;

}  // namespace

Answer on_fault(const Fault& fault) { return guard.load()->on_fault(fault); }

std::optional<Replacement> after_step() { return guard.load()->after_step(); }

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
