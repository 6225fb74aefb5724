#include <algorithm>
#include <mutex>
#include <numeric>
#include <thread>
#include <utility>

#include "app/staff/grading/marker.h"

namespace overlab::grading {
namespace {

class Pass {
 public:
  Pass(const Marking& mark, const std::vector<const Person*>& people)
      : mark_(mark), people_(people), marks_(people.size()) {}

  void mark_together(const std::vector<std::size_t>& who, int threads, const Observer& observer) {
    std::mutex mutex;  // for the four below, and the observer
    std::size_t next = 0;
    std::size_t done = 0;
    std::size_t worked = 0;
    std::exception_ptr failure;

    const auto work = [&] {
      std::unique_lock lock(mutex);
      while (next < who.size() && !failure) {
        const std::size_t index = who[next++];
        lock.unlock();
        try {
          mark_one(index);
          lock.lock();
          worked += ran(marks_[index]);
          observer(++done, worked);
        } catch (...) {
          if (!lock.owns_lock()) lock.lock();
          if (!failure) failure = std::current_exception();
        }
      }
    };
    {
      std::vector<std::jthread> workers(std::min<std::size_t>(threads, who.size()));
      for (std::jthread& worker : workers) worker = std::jthread(work);
    }
    if (failure) std::rethrow_exception(failure);
  }

  /// Someone else's hung kernel can spoil every measurement for as long as it lasts. It has been
  /// judged by now, so the unjudged go again: together, once one has shown that it helps, and
  /// whoever is left then gets the machine alone.
  void retry(int threads) {
    if (std::ranges::count_if(marks_, ran) < 2) return;
    constexpr int patience = 10;  // failures in a row, which say that the crowd was not the cause
    int failures = 0;
    bool went_together = false;
    for (std::size_t index = 0; index < marks_.size() && failures < patience; ++index) {
      if (!worth_retrying(index)) continue;
      mark_one(index);
      failures = worth_retrying(index) ? failures + 1 : 0;
      if (failures > 0 || std::exchange(went_together, true)) continue;
      std::vector<std::size_t> rest = indices_from(index + 1);
      std::erase_if(rest, [&](std::size_t other) { return !worth_retrying(other); });
      mark_together(rest, threads, [](std::size_t, std::size_t) {});
    }
  }

  std::vector<std::size_t> indices_from(std::size_t first) const {
    std::vector<std::size_t> indices(marks_.size() - first);
    std::iota(indices.begin(), indices.end(), first);
    return indices;
  }

  ClassMarks take() { return std::move(marks_); }

 private:
  static bool ran(const Marks& marks) { return std::ranges::any_of(marks.rows, &Row::ran); }

  bool worth_retrying(std::size_t index) const {
    return std::ranges::any_of(marks_[index].rows, &Row::worth_retrying);
  }

  void mark_one(std::size_t index) {
    const Marks earlier = std::exchange(marks_[index], mark_(*people_[index]));
    for (std::size_t lab = 0; lab < earlier.rows.size(); ++lab)
      marks_[index].rows[lab].ran |= earlier.rows[lab].ran;
  }

  const Marking& mark_;
  const std::vector<const Person*>& people_;
  ClassMarks marks_;
};

}  // namespace

ClassMarks mark_all(const Marking& mark, const std::vector<const Person*>& people, int threads,
                    const Observer& observer) {
  Pass pass(mark, people);
  pass.mark_together(pass.indices_from(0), threads, observer);
  if (threads > 1) pass.retry(threads);
  return pass.take();
}

}  // namespace overlab::grading
