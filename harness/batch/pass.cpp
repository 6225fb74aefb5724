#include "batch/pass.h"

#include <algorithm>
#include <thread>

namespace overlab::batch {
namespace {

bool worth_retrying(const Marks& marks) {
  return std::ranges::any_of(marks.rows, &Row::worth_retrying);
}

/// Someone else's hung kernel can spoil a measurement, so the unjudged get a quiet machine.
void retry_alone(const Marker& marker, const std::vector<const Person*>& people,
                 ClassMarks& marks) {
  constexpr int patience = 3;  // failures in a row, which say that the crowd was not the cause
  int failures = 0;
  for (std::size_t i = 0; i < people.size() && failures < patience; ++i) {
    if (!worth_retrying(marks[i])) continue;
    Marks again = marker.mark(*people[i]);
    for (std::size_t lab = 0; lab < again.rows.size(); ++lab)
      again.rows[lab].ran |= marks[i].rows[lab].ran;
    marks[i] = std::move(again);
    failures = worth_retrying(marks[i]) ? failures + 1 : 0;
  }
}

}  // namespace

ClassMarks mark_all(const Marker& marker, const std::vector<const Person*>& people, int threads,
                    const Observer& observer) {
  ClassMarks marks(people.size());
  std::mutex mutex;  // for the four below, and the observer
  std::size_t next = 0;
  std::size_t done = 0;
  std::size_t worked = 0;
  std::exception_ptr failure;

  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (next < people.size() && !failure) {
      const std::size_t index = next++;
      lock.unlock();
      try {
        marks[index] = marker.mark(*people[index]);
        lock.lock();
        worked += std::ranges::any_of(marks[index].rows, &Row::ran);
        observer(++done, worked);
      } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        if (!failure) failure = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> workers(std::min<std::size_t>(threads, people.size()));
    for (std::jthread& worker : workers) worker = std::jthread(work);
  }
  if (failure) std::rethrow_exception(failure);
  if (threads > 1 && worked > 1) retry_alone(marker, people, marks);
  return marks;
}

}  // namespace overlab::batch
