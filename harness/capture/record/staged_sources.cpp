#include "capture/record/staged_sources.h"

namespace overlab::record {

void StagedSources::observe(const Call& call, const std::vector<Operation>& operations,
                            std::uint64_t thread) {
  constexpr std::size_t most_kept = 8;
  for (const Operation& operation : operations) {
    if (operation.kind == OperationKind::host_function) ++functions_;
    if (functions_ <= 0 || call.kind != CallKind::submit ||
        operation.kind != OperationKind::upload || operation.host_memory != Memory::pageable ||
        operation.accesses.empty() || sources_.size() == most_kept) {
      continue;
    }
    const Access& bytes = operation.accesses.front();
    sources_.push_back({bytes, thread, sample_of(bytes)});
  }
}

void StagedSources::look_again() {
  for (Source& source : sources_) source.seen = sample_of(source.bytes);
}

std::vector<Access> StagedSources::function_ended(
    const std::function<bool(std::uint64_t)>& is_in_cuda) {
  std::vector<Access> written;
  for (const Source& source : sources_) {
    if (!source.seen || !is_in_cuda(source.thread)) continue;
    const std::optional<Sample> now = sample_of(source.bytes);
    if (!now || now == source.seen) continue;
    written.push_back(source.bytes);
    written.back().kind = AccessKind::write;
  }
  if (--functions_ <= 0) sources_.clear();
  return written;
}

}  // namespace overlab::record
