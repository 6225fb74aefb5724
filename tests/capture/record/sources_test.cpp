#include <sys/mman.h>

#include <numeric>

#include "capture/record/program.h"
#include "capture/record/state.h"
#include "model/trace/source_state.h"

namespace overlab::record {
namespace {

class UploadSources : public Program {
 protected:
  UploadSources() { recorder_.state().sources.emplace(); }

  SourceState upload_after_wait(const void* source, std::size_t size) {
    call("cudaDeviceSynchronize_v3020", 0);
    return source_state(row(copy(device_, source, size, nullptr)));
  }

  char* device_ = device_memory();
};

TEST_F(UploadSources, ARefillIsToldFromARepeat) {
  std::vector<int> data(1024);
  std::iota(data.begin(), data.end(), 0);
  EXPECT_EQ(upload_after_wait(data.data(), 4096), SourceState::unknown);
  EXPECT_EQ(upload_after_wait(data.data(), 4096), SourceState::unchanged);
  EXPECT_EQ(upload_after_wait(data.data(), 1024), SourceState::unchanged);
  data[255] = -1;
  EXPECT_EQ(upload_after_wait(data.data(), 1024), SourceState::changed);
  std::ranges::fill(data, 7);
  EXPECT_EQ(upload_after_wait(data.data(), 4096), SourceState::changed);
  EXPECT_EQ(upload_after_wait(data.data(), 4096), SourceState::repetitive);
}

TEST_F(UploadSources, ASourceThatCannotBeReadStaysUnknown) {
  void* closed = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT_EQ(upload_after_wait(closed, 4096), SourceState::unknown);
  EXPECT_EQ(upload_after_wait(closed, 4096), SourceState::unknown);
  munmap(closed, 4096);
}

}  // namespace
}  // namespace overlab::record
