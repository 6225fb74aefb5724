#pragma once

#include "capture/record/recorder.h"

namespace overlab::inject {

/// If the environment asks for a ledger, sets the options that keep in it what each copy moves to
/// or from the host. That delays the streams, so such a run is no good for times.
void keep_host_bytes(record::Recorder::Options& options, record::Recorder& (*recorder)());

}  // namespace overlab::inject
