#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "model/trace/trace.h"

namespace overlab::test {

/// Writes a Trace call by call, as a recorder would. Each call takes the line last given to at().
class ProgramBuilder {
 public:
  static constexpr Id null_stream = 0;

  ProgramBuilder() {
    trace.origin = Origin::sim;
    trace.devices.push_back({.name = "test device"});
    stream(StreamKind::legacy);
  }

  ProgramBuilder& at(int line) {
    site_ = trace.sites.size();
    trace.sites.push_back({{{.file = "main.cu", .line = line}}});
    return *this;
  }

  ProgramBuilder& on_thread(Id thread) {
    thread_ = thread;
    return *this;
  }

  Id stream(StreamKind kind = StreamKind::blocking) {
    trace.streams.push_back({.kind = kind});
    return trace.streams.size() - 1;
  }

  Call& call(CallKind kind, Id stream = none, Id event = none) {
    const Nanos start = std::exchange(now_, now_ + 5 * microsecond);
    return trace.calls.emplace_back(Call{.kind = kind,
                                         .name = name("cudaCallAsync"),
                                         .site = site_,
                                         .thread = thread_,
                                         .stream = stream,
                                         .event = event,
                                         .start = start,
                                         .end = now_});
  }

  void pause(Nanos time) { now_ += time; }

  /// Adds an operation to the last call, and returns its id.
  Id add(Operation operation) {
    Call& last = trace.calls.back();
    if (last.operation_count++ == 0) last.first_operation = trace.operations.size();
    operation.call = trace.calls.size() - 1;
    operation.site = site_;
    operation.stream = last.stream;
    trace.operations.push_back(std::move(operation));
    return trace.operations.size() - 1;
  }

  Id copy(OperationKind kind, Id stream, std::uint64_t to, std::uint64_t from, std::uint64_t size,
          Memory host = Memory::pinned, CallKind how = CallKind::submit) {
    const bool up = kind == OperationKind::upload;
    call(how, stream);
    return add({.kind = kind,
                .host_memory = host,
                .amount = size,
                .accesses = {{.address = from, .size = size, .memory = up ? host : Memory::device},
                             {.address = to,
                              .size = size,
                              .memory = up ? Memory::device : host,
                              .kind = AccessKind::write}}});
  }

  /// A lab's kernel, which lasts 1.5 times a copy of its input.
  Operation work(std::uint64_t in, std::uint64_t out, std::uint64_t size) {
    return {
        .provenance = Provenance::declared,
        .name = name("work"),
        .amount = size / 4,
        .nominal = static_cast<Nanos>(size * 3 / 100),
        .accesses = {
            {.address = in, .size = size, .memory = Memory::device},
            {.address = out, .size = size, .memory = Memory::device, .kind = AccessKind::write}}};
  }

  Id launch(Id stream, Operation operation) {
    call(CallKind::submit, stream);
    return add(std::move(operation));
  }

  Id name(const std::string& text) {
    const auto found = std::ranges::find(trace.names, text);
    if (found != trace.names.end()) return found - trace.names.begin();
    trace.names.push_back(text);
    return trace.names.size() - 1;
  }

  Trace trace;

 private:
  Id site_ = none;
  Id thread_ = 0;
  Nanos now_ = 0;
};

}  // namespace overlab::test
