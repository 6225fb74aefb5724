#include "capture/record/result_trap.h"

#include <utility>

#include "capture/host/pages.h"
#include "model/footprint.h"

namespace overlab::record {

std::optional<ResultTrap::Verdict> ResultTrap::observe(const Call& call,
                                                       const std::vector<Operation>& operations) {
  std::optional<Verdict> verdict;
  for (const Operation& operation : operations) {
    for (const Access& access : operation.accesses) {
      if (pages_[1].size() == 0 || !model::touches(access, {pages_[0].begin, pages_[1].end}))
        continue;
      const bool uploads =
          operation.kind == OperationKind::upload && model::touches(access, pages_[1]);
      verdict = end(uploads && (!wrote_middle_ || read_middle_late_));
    }
  }
  if (operations.size() == 1 && is_transfer(operations.front().kind))
    follow(call, operations.front());
  return verdict;
}

void ResultTrap::follow(const Call& call, const Operation& copy) {
  constexpr std::size_t most_sources = 64;
  const std::uint64_t page = getpagesize();
  if (call.kind != CallKind::submit || copy.host_memory != Memory::pinned ||
      copy.accesses.size() != 2 || copy.amount < 4 * page) {
    return;
  }
  const Id last_stream = std::exchange(stream_, call.stream);
  several_streams_ |= last_stream != none && last_stream != stream_;
  if (copy.kind == OperationKind::upload) {
    if (uploads_.size() == most_sources) uploads_.clear();
    ++uploads_[copy.accesses.front().address];
    return;
  }
  // Only the second turn, so that a program with no loop is left alone.
  const Access& target = copy.accesses.back();
  const auto source = uploads_.find(target.address);
  if (several_streams_ || source == uploads_.end() || source->second != 2 || target.rows > 1 ||
      pages_[1].size() > 0 || traps_left_ == 0) {
    return;
  }
  --traps_left_;
  const auto page_at = [&](std::uint64_t at) { return host::pages_of({at, at + 1}); };
  pages_ = {page_at(target.address + page - 1),
            page_at(target.address + target.size / 2 + page - 1)};
  wrote_first_ = wrote_middle_ = read_middle_late_ = false;
}

std::optional<ResultTrap::Verdict> ResultTrap::forget(ByteRange bytes) {
  if (pages_[1].size() == 0 || pages_[0].begin - bytes.begin >= bytes.size()) return std::nullopt;
  return end(false);
}

ResultTrap::Verdict ResultTrap::end(bool builds_on_results) {
  return {std::exchange(pages_, {}), builds_on_results};
}

bool ResultTrap::note(const host::Touch& touch) {
  const Access touched{.address = touch.first.begin,
                       .size = touch.first.size(),
                       .pitch = touch.step,
                       .rows = touch.count};
  const bool first = pages_[0].size() > 0 && model::touches(touched, pages_[0]);
  const bool middle = pages_[1].size() > 0 && model::touches(touched, pages_[1]);
  if (touch.kind == host::Touch::Kind::write) {
    wrote_first_ |= first;
    wrote_middle_ |= middle;
  } else if (middle && wrote_first_ && !wrote_middle_) {
    read_middle_late_ = true;
  }
  return first || middle;
}

}  // namespace overlab::record
