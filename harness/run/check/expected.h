#pragma once

#include <future>
#include <map>
#include <optional>

#include "lab_api/round.h"
#include "model/trace/lab_run.h"
#include "run/check/mapping.h"

namespace overlab::check {

/// The right answers of one check, made outside the solution's process.
class Expected {
 public:
  /// Starts on the first `rounds` answers of each full-size job, on a thread of its own.
  Expected(const lab::Definition& lab, std::uint64_t seed, std::uint64_t rounds);

  /// `outputs` holds the job's output buffers, one after another. `phase` has what `run` returned.
  std::optional<WrongValue> compare(const Phase& phase, std::uint64_t round,
                                    const std::byte* outputs);

 private:
  using Answers = std::map<std::pair<Id, std::uint64_t>, Mapping>;

  struct Element {
    const lab::BufferInfo& buffer;
    std::uint64_t buffer_offset;  ///< among all the outputs' bytes
    std::uint64_t index;
  };

  Mapping answer(Id job, std::uint64_t round, const Mapping& scratch) const;
  Mapping take_answer(Id job, std::uint64_t round);
  WrongValue::Looks looks_of(std::uint64_t actual, Id job, std::uint64_t round,
                             const Element& wrong) const;

  const lab::Definition& lab_;
  std::uint64_t seed_;
  Answers ready_;
  std::future<Answers> coming_;
};

}  // namespace overlab::check
