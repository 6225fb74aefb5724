#include "capture/inject/process/injection.h"

#include <cstdio>
#include <cstdlib>

#include "capture/inject/journal.h"
#include "capture/inject/process/last_words.h"
#include "capture/inject/process/phase_hints.h"
#include "capture/record/state.h"

namespace overlab::inject {
namespace {

JournalWriter* injected_journal = nullptr;

void log_change(const Trace& trace, Id call, Id operation) {
  injected_journal->log(trace, call, operation);
}

void watch_memory(record::Recorder& recorder, bool on) {
  if (recorder.lock()->exact) {
    recorder.watch_host(on);
  } else {
    recorder.watch_sources(on);
  }
}

void follow(const Tool& tool) {
  watch_memory(tool.recorder, true);
  record_phase_hints(tool.recorder);
  const auto at_end = [tool](const Crash& crash) {
    watch_memory(tool.recorder, false);  // CUDA is about to unmap pinned memory
    if (!crash.stack.empty()) tool.recorder.state().crashed(crash.stack, crash.address);
    tool.at_end();
    log_change(*tool.recorder.lock(), none, none);
  };
  prepare_last_words({tool.meanwhile, at_end});
}

}  // namespace

int initialize_injection(Tool (*start)(record::Recorder::Options options, Nanos epoch)) {
  const char* folder = std::getenv(folder_variable);
  const char* epoch = std::getenv(epoch_variable);
  if (injected_journal != nullptr || folder == nullptr || epoch == nullptr) return 1;
  try {
    injected_journal = new JournalWriter(folder);
    follow(start({.changed = log_change}, std::atoll(epoch)));
  } catch (const std::exception& error) {
    if (injected_journal != nullptr) {
      injected_journal->log_problem(error.what());
    } else {
      std::fprintf(stderr, "overlab: this process is not traced: %s\n", error.what());
    }
  }
  return 1;
}

}  // namespace overlab::inject
