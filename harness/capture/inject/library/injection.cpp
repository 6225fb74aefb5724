// The driver loads this library into any process that has CUDA_INJECTION64_PATH set, and calls
// InitializeInjection as CUDA starts. Calls go to the journal as they are made. Times come from
// CUPTI in batches, so a thread of ours fetches them now and then, and once more at the end.
#include <cstdio>
#include <cstdlib>

#include "capture/cupti/tracer.h"
#include "capture/inject/journal.h"
#include "capture/inject/process/last_words.h"
#include "capture/record/state.h"

namespace overlab::inject {
namespace {

/// Never destroyed: the program's static destructors may still call CUDA.
record::Tracer* tracer = nullptr;
JournalWriter* journal = nullptr;

void fetch_last_times(std::span<const std::uintptr_t> crash) {
  tracer->recorder().watch_sources(false);  // CUDA is about to unmap pinned memory
  if (!crash.empty()) tracer->recorder().state().crashed(crash);
  tracer->flush();
  journal->log(*tracer->recorder().lock(), none, none);
}

void start() {
  const char* folder = std::getenv(folder_variable);
  const char* epoch = std::getenv(epoch_variable);
  if (journal != nullptr || folder == nullptr || epoch == nullptr) return;
  journal = new JournalWriter(folder);
  try {
    const auto log = [](const Trace& trace, Id call, Id operation) {
      journal->log(trace, call, operation);
    };
    tracer = new record::Tracer({.changed = log}, record::Tracer::Apis::runtime_and_driver,
                                std::atoll(epoch));
    tracer->recorder().watch_sources(true);
    prepare_last_words({[] { tracer->flush_finished(); }, fetch_last_times});
  } catch (const std::exception& error) {
    journal->log_problem(error.what());
  }
}

}  // namespace
}  // namespace overlab::inject

extern "C" int InitializeInjection() {
  try {
    overlab::inject::start();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "overlab: this process is not traced: %s\n", error.what());
  }
  return 1;
}
