#include <fmt/core.h>

#include "judge/cost/pricing.h"

namespace overlab::analysis {
namespace {

using model::Cause;

struct Words {
  std::string message;
  std::string help;
};

Words for_wait(const CandidateLine& candidate, const Call& call, const std::string& here,
               const std::string& often) {
  const bool polls = call.kind == CallKind::stream_query || call.kind == CallKind::event_query;
  return {fmt::format("the host {} {} {}, and holds back work that could have started",
                      polls ? "polls until the work is done" : "waits", here, often),
          candidate.frees_slot
              ? "wait only for the slot that is needed next, or use more slots"
              : "submit all the work first, and wait once where the results are read; if later "
                "work depends on this, let its stream wait for an event instead"};
}

Words for_implicit_wait(const Trace& trace, const Call& call, const std::string& under,
                        const std::string& often) {
  const std::string_view name = trace.name(call.name);
  if (call.operation_count == 1 &&
      trace.operations[call.first_operation].kind == OperationKind::host_copy) {
    return {fmt::format("{}{} copies from host memory to host memory, so the host waits for it, {}",
                        name, under, often),
            "such a copy is never asynchronous: give the work a buffer in device memory"};
  }
  if (name.find("Batch") != std::string_view::npos) {
    return {
        fmt::format("{}{} makes the host wait until its sources are read, {}", name, under, often),
        "where a source outlives its copy, use cudaMemcpySrcAccessOrderStream"};
  }
  return {fmt::format("{}{} makes the host wait for the device, {}", name, under, often),
          call.kind == CallKind::release
              ? "release after the work is done and reuse the buffer meanwhile, or use "
                "cudaMallocAsync and cudaFreeAsync"
              : "use the Async form, with pinned memory and the stream that the work is on"};
}

Words words_for(const Window& window, const CandidateLine& candidate, const Findings& findings) {
  const Trace& trace = window.trace;
  const Call& call = trace.calls[candidate.calls.front()];
  const std::string_view name = trace.name(call.name);
  const std::string often = times(candidate.calls.size());
  const std::string here = findings.here(call);
  const bool has_line = trace.frame(candidate.site) != nullptr;
  const std::string under = has_line ? "" : here.substr(std::min(here.size(), name.size() + 3));
  const bool single = call.operation_count == 1 && call.kind != CallKind::graph_launch;
  const bool in_graph =
      call.kind == CallKind::graph_launch &&
      (candidate.cause == Cause::graph || candidate.cause == Cause::pageable_wait);
  const std::string what = !has_line ? fmt::format("{}{}", name, under)
                           : single
                               ? "this " + describe(trace, trace.operations[call.first_operation])
                           : in_graph ? "this node of the graph"
                                      : fmt::format("this {}", name);
  switch (candidate.cause) {
    case Cause::wait:
      if (call.then_awaited != none) {
        const Operation& signal = trace.operations[call.then_awaited];
        return for_wait(candidate, call,
                        fmt::format("after this call for a signal from the {} at {},",
                                    describe(trace, signal), findings.where(signal.site)),
                        often);
      }
      return for_wait(candidate, call, here, often);
    case Cause::implicit_wait:
      return for_implicit_wait(trace, call, under, often);
    case Cause::lazy_load:
      return {fmt::format("{} is launched for the first time, and loading it waits for the device",
                          what),
              "launch each kernel once before the part that should overlap, or run with "
              "CUDA_MODULE_LOADING=EAGER"};
    case Cause::pageable_wait:
      return {fmt::format("{} uses pageable memory, {}so it is not asynchronous", what,
                          single ? often + ", " : ""),
              "allocate the host buffer with cudaMallocHost, or register it with cudaHostRegister"};
    case Cause::barrier:
      return {fmt::format("{} goes to the null stream, {}: it waits for every blocking stream, "
                          "and they wait for it",
                          what, often),
              "name the stream that this work belongs to; in a launch it is the fourth argument "
              "of <<<>>>"};
    case Cause::event:
      return {fmt::format("the event awaited {} holds back work that does not need it", here),
              "record the event right after the work that is needed, and wait for it right "
              "before the work that needs it"};
    case Cause::graph:
      return {fmt::format("{} follows work that it does not need", what),
              "a graph keeps the order that was captured: fork independent work onto other "
              "streams with events"};
    default:
      if (call.kind == CallKind::graph_launch) {
        return {fmt::format("{} waits for all that is before it in its stream, {}, though part of "
                            "the graph needs only part of that",
                            what, often),
                "a graph starts as a whole: capture that work into the same graph, with an edge "
                "only where it is needed"};
      }
      if (call.stream != none && trace.streams[call.stream].kind == StreamKind::legacy) {
        return {fmt::format("{} queues behind work that it does not need, on the null stream, {}",
                            what, often),
                "all work that names no stream, or one that is still 0, shares that one: create "
                "streams, and give independent work different ones"};
      }
      return {fmt::format("{} queues behind work that it does not need, on the same stream, {}",
                          what, often),
              "a stream runs in order: give independent work different streams"};
  }
}

/// Someone who writes PyTorch makes none of these calls, and cannot change them.
void speak_pytorch(const Trace& trace, const CandidateLine& candidate, Finding& finding) {
  const Call& call = trace.calls[candidate.calls.front()];
  const bool downloads = call.operation_count > 0 &&
                         trace.operations[call.first_operation].kind == OperationKind::download;
  if (call.kind == CallKind::release) {
    finding.help = "the allocator gave memory back: avoid empty_cache(), or leave more memory free";
  } else if (downloads) {
    finding.help =
        "item(), cpu() and testing a tensor all fetch it: do that less often, or copy into a "
        "pinned tensor with non_blocking=True";
  } else if (candidate.cause != Cause::wait) {
    finding.help =
        "pin the tensor, with pin_memory() or a DataLoader's pin_memory=True, and move it with "
        "non_blocking=True";
  } else {
    finding.help =
        "synchronize(), item(), nonzero() and a copy without non_blocking=True all wait: do them "
        "less often, and after the work that can go ahead";
  }
}

/// A library's user cannot change its calls, only how it is called.
void speak_for_library(const Trace& trace, const CandidateLine& candidate, Finding& finding) {
  const std::string& library = trace.sites[candidate.site].library;
  const bool is_thrust = library.starts_with("thrust");
  if (candidate.cause == Cause::lazy_load) return;
  if (candidate.is_chain() || candidate.cause == Cause::barrier) {
    finding.help = fmt::format("{} runs on the stream that it is given: name one with {}", library,
                               is_thrust ? "thrust::cuda::par.on(stream)"
                                         : "its stream argument, or its library's SetStream call");
    return;
  }
  finding.code = Code::implicit_sync;
  finding.message = fmt::format("{} makes the host wait for the device, {}, in its own {}", library,
                                times(candidate.calls.size()),
                                trace.name(trace.calls[candidate.calls.front()].name));
  if (is_thrust) {
    finding.help =
        "Thrust waits after each call, and again as it frees memory: use "
        "thrust::cuda::par_nosync with an allocator that keeps its blocks. A result that is "
        "returned to the host always waits";
  } else if (library.starts_with("cublas")) {
    finding.help =
        "a cuBLAS routine waits when it returns a number to the host: to leave that on the device, "
        "use cublasSetPointerMode with CUBLAS_POINTER_MODE_DEVICE";
  } else {
    finding.help =
        "the wait is the library's own: call it less often, or after the work that can go ahead";
  }
}

/// Advice to drop a wait must not leave the host in a race, nor blame a wait that has its use.
void mind_the_circumstances(const CandidateLine& candidate, const Circumstances& about,
                            Finding& finding) {
  using Excuse = Circumstances::Excuse;
  if (about.excuse == Excuse::timing) {
    finding.help =
        "this is how the program times its parts; leave it out where it is not measuring";
  } else if (about.excuse == Excuse::step) {
    finding.help =
        "it is needed if the host reads each step's result; then only reading less often saves it";
  } else if (candidate.is_chain()) {
    finding.help += "; order with an event whatever it does need";
  } else if (about.reuses_buffer && candidate.cause == Cause::wait) {
    finding.help =
        "a buffer is used again after this wait, so do not just drop it: give the pieces buffers "
        "and streams of their own, or take turns among several and wait only for the one that is "
        "needed next. If the host makes each input from the last results, the wait has to stay";
  } else if (candidate.cause == Cause::wait) {
    finding.help =
        "submit all the work first, and wait once, before the host reads the results or changes "
        "the inputs; if later work depends on this, let its stream wait for an event instead";
  } else if (candidate.code() != Code::default_stream && candidate.cause != Cause::lazy_load &&
             !about.frees_often) {
    finding.help += "; then wait before the host touches that memory";
  }
}

}  // namespace

Finding describe(const Scope& scope, const CandidateLine& candidate,
                 const Circumstances& circumstances, const Findings& findings) {
  const Window& window = scope.window;
  Finding finding = findings.at(candidate.site, candidate.code(), Severity::note);
  Words words = words_for(window, candidate, findings);
  finding.message = std::move(words.message);
  finding.help = std::move(words.help);
  if (!scope.policy.has_plan) mind_the_circumstances(candidate, circumstances, finding);
  const Trace& trace = window.trace;
  const bool in_pytorch =
      trace.origin == Origin::pytorch ||
      (candidate.site != none && trace.sites[candidate.site].library == "PyTorch");
  if (in_pytorch && !candidate.is_chain() && candidate.cause != Cause::lazy_load &&
      candidate.cause != Cause::barrier) {
    speak_pytorch(trace, candidate, finding);
  }
  if (circumstances.in_library) speak_for_library(trace, candidate, finding);
  if (candidate.is_chain() && circumstances.is_guess) {
    finding.detail =
        "Kernels' bytes are guessed from their pointers; `trace --exact` measures them.";
  }
  finding.count = candidate.calls.size();
  for (const Id id : candidate.calls) {
    const Call& call = window.trace.calls[id];
    mark(finding.calls, id);
    if (call.operation_count == 1) mark(finding.operations, call.first_operation);
  }
  return finding;
}

}  // namespace overlab::analysis
