// The library behind a timed run. Calls go to the journal as they are made. Times come from CUPTI
// in batches, so a thread of ours fetches them now and then, and once more at the end.
#include "capture/inject/process/injection.h"

#include "capture/callbacks/driver.h"
#include "capture/cupti/tracer.h"
#include "capture/inject/hold.h"
#include "capture/inject/library/host_bytes.h"

namespace overlab::inject {
namespace {

record::Tracer* tracer = nullptr;
std::optional<Hold> hold;

void hold_if_due(const record::Submission& next) {
  if (!hold->is_due(*tracer->recorder().lock())) return;
  record::driver::hold_stream(next.handle, hold->delay);
}

Tool start_timing(record::Recorder::Options options, Nanos epoch) {
  hold = Hold::from_environment();
  if (hold) options.before_submit = hold_if_due;
  keep_host_bytes(options, []() -> record::Recorder& { return tracer->recorder(); });
  tracer = new record::Tracer(std::move(options), record::Apis::runtime_and_driver, epoch);
  return {tracer->recorder(), [] { tracer->flush_finished(); }, [] { tracer->flush(); }};
}

}  // namespace
}  // namespace overlab::inject

extern "C" int InitializeInjection() {
  return overlab::inject::initialize_injection(overlab::inject::start_timing);
}
