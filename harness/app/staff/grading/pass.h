#pragma once

#include <functional>

#include "app/staff/grading/row.h"

namespace overlab::grading {

/// Takes one person to their marks. Threads share it.
using Mark = std::function<Marks(const Person&)>;

/// Told how many people are done, and how many of them needed a run. One thread at a time.
using Observer = std::function<void(std::size_t done, std::size_t worked)>;

/// Marks these people on `threads` threads; the marks are in their order. After a failure no new
/// work starts, and it is thrown when the work in hand has been kept.
ClassMarks mark_all(const Mark& mark, const std::vector<const Person*>& people, int threads,
                    const Observer& observer);

}  // namespace overlab::grading
