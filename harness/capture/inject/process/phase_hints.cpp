// NVTX is a header in the program. At its first use it loads the library that
// NVTX_INJECTION64_PATH names, and lets InitializeInjectionNvtx2 fill in its table of functions.
// That may be before CUDA starts, when there is no recorder and no call has been made.
#include "capture/inject/process/phase_hints.h"

#include <pthread.h>

#include <atomic>
#include <cstring>
#include <utility>

#include "capture/record/state.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#endif

namespace overlab::inject {
namespace {

std::atomic<record::Recorder*> range_recorder = nullptr;

}  // namespace

void record_phase_hints(record::Recorder& recorder) {
  const auto lock = recorder.lock();
  recorder.state().sources.emplace();
  range_recorder = &recorder;
  // A child of fork may have inherited the recorder's lock while it was held.
  pthread_atfork(nullptr, nullptr, [] { range_recorder = nullptr; });
}

}  // namespace overlab::inject

#ifdef NVTX_VERSION
namespace overlab::inject::nvtx {
namespace {

constexpr std::size_t most_ranges = 100'000;
constexpr std::size_t longest_range_name = 200;

struct OpenRange {
  NamedRange range;
  OpenRange* outer = nullptr;
};

/// A plain pointer, because NVTX is also called after a thread's other locals are destroyed.
thread_local OpenRange* innermost = nullptr;

OpenRange* open_range(const char* name) {
  auto* const opened = new OpenRange;
  if (name != nullptr) opened->range.name.assign(name, strnlen(name, longest_range_name));
  if (record::Recorder* recorder = range_recorder) {
    opened->range.first_call = recorder->lock()->calls.size();
  }
  return opened;
}

void close_range(OpenRange* opened) {
  const std::unique_ptr<OpenRange> owner(opened);
  record::Recorder* recorder = range_recorder;
  if (opened == nullptr || recorder == nullptr || opened->range.name.empty()) return;
  const auto trace = recorder->lock();
  opened->range.end_call = trace->calls.size();
  if (opened->range.first_call == trace->calls.size() || trace->ranges.size() == most_ranges)
    return;
  trace->ranges.push_back(std::move(opened->range));
  recorder->state().rows.changed(none, none);
}

const char* name_in(const nvtxEventAttributes_t* attributes) {
  if (attributes == nullptr) return nullptr;
  if (attributes->messageType == NVTX_MESSAGE_TYPE_REGISTERED) {
    return reinterpret_cast<const char*>(attributes->message.registered);
  }
  return attributes->messageType == NVTX_MESSAGE_TYPE_ASCII ? attributes->message.ascii : nullptr;
}

int push(const char* name) {
  OpenRange* const opened = open_range(name);
  opened->outer = std::exchange(innermost, opened);
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop() {
  if (innermost != nullptr) close_range(std::exchange(innermost, innermost->outer));
  return NVTX_NO_PUSH_POP_TRACKING;
}

nvtxRangeId_t start(const char* name) { return reinterpret_cast<nvtxRangeId_t>(open_range(name)); }
void end(nvtxRangeId_t id) { close_range(reinterpret_cast<OpenRange*>(id)); }

}  // namespace
}  // namespace overlab::inject::nvtx

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t get_table) {
  using namespace overlab::inject::nvtx;
  using Attributes = const nvtxEventAttributes_t*;
  const auto* exports =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  if (exports == nullptr) return 0;
  const auto set = [&](NvtxCallbackModule module, unsigned id, auto* function) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    if (exports->GetModuleFunctionTable(module, &table, &size) == 0 || id >= size) return;
    *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  constexpr auto core = NVTX_CB_MODULE_CORE;
  set(core, NVTX_CBID_CORE_RangePushA, push);
  set(
      core, NVTX_CBID_CORE_RangePushW, +[](const wchar_t*) { return push(nullptr); });
  set(
      core, NVTX_CBID_CORE_RangePushEx, +[](Attributes given) { return push(name_in(given)); });
  set(core, NVTX_CBID_CORE_RangePop, pop);
  set(core, NVTX_CBID_CORE_RangeStartA, start);
  set(
      core, NVTX_CBID_CORE_RangeStartEx, +[](Attributes given) { return start(name_in(given)); });
  set(core, NVTX_CBID_CORE_RangeEnd, end);

  // Libraries name their own ranges in domains of their own, which are left out.
  constexpr auto domains = NVTX_CB_MODULE_CORE2;
  set(
      domains, NVTX_CBID_CORE2_DomainCreateA, +[](const char*) { return &most_ranges; });
  set(
      domains, NVTX_CBID_CORE2_DomainRegisterStringA,
      +[](const void* domain, const char* text) { return domain ? nullptr : strdup(text); });
  set(
      domains, NVTX_CBID_CORE2_DomainRangePushEx,
      +[](const void* domain, Attributes given) { return domain ? 0 : push(name_in(given)); });
  set(
      domains, NVTX_CBID_CORE2_DomainRangePop,
      +[](const void* domain) { return domain ? 0 : pop(); });
  return 1;
}
#endif
