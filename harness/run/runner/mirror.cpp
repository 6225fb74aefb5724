#include <cstdlib>

#include "base/error.h"
#include "run/runner/control.h"
#include "run/runner/device_scope.h"

namespace overlab::runner {
namespace {

bool on_device(Memory memory) { return memory == Memory::device || memory == Memory::managed; }

}  // namespace

Mirror::Mirror(std::vector<Range> ranges) : ranges_(merged(std::move(ranges))) {
  for (const Range& range : ranges_) {
    const std::uint64_t size = range.end - range.begin;
    void* copy = nullptr;
    if (on_device(range.memory)) {
      const DeviceScope scope(range.device);
      cudaMalloc(&copy, size);
    } else if (range.memory == Memory::pinned) {
      cudaHostAlloc(&copy, size, cudaHostAllocPortable);
    } else {
      copy = std::calloc(size, 1);
    }
    if (copy == nullptr) throw MachineError("there is no memory for a control round");
    copies_.push_back(copy);
  }
}

Mirror::~Mirror() {
  for (std::size_t index = 0; index < copies_.size(); ++index) {
    if (on_device(ranges_[index].memory)) {
      cudaFree(copies_[index]);
    } else if (ranges_[index].memory == Memory::pinned) {
      cudaFreeHost(copies_[index]);
    } else {
      std::free(copies_[index]);
    }
  }
}

void* Mirror::at(std::uint64_t address) const {
  const std::size_t index =
      std::ranges::upper_bound(ranges_, address, {}, &Range::begin) - ranges_.begin() - 1;
  return static_cast<char*>(copies_.at(index)) + (address - ranges_[index].begin);
}

}  // namespace overlab::runner
