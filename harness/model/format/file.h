#pragma once

#include <string>
#include <string_view>

#include "base/files.h"
#include "model/trace/trace.h"

// The trace file: one JSON object that starts with {"overlab_trace":1, plain or gzipped.
namespace overlab {

inline constexpr int trace_format = 1;

/// How many rows of each growing table a reader has already.
struct TraceMark {
  std::size_t streams = 0, names = 0, sites = 0, calls = 0, operations = 0;

  static TraceMark end_of(const Trace& trace) {
    return {trace.streams.size(), trace.names.size(), trace.sites.size(), trace.calls.size(),
            trace.operations.size()};
  }
};

/// The trace as JSON. With a mark, a fragment: the rows from there on, and all the other fields.
std::string encode_trace(const Trace& trace, const TraceMark& from = {});

/// Appends a fragment's rows to `trace` and replaces the other fields that it holds; one that is
/// empty is not held. Throws InputError for anything that would be unsafe to analyse, and then
/// `trace` has the rows that it had before. `origin` names the text in messages.
void decode_trace(std::string_view text, std::string_view origin, Trace& trace);

/// Gzips when the name ends in .gz.
void save_trace(const Trace& trace, const fs::path& path);
Trace load_trace(const fs::path& path);

/// Throws InputError unless every id is in range and every time is sane.
void validate_trace(const Trace& trace, std::string_view origin, const TraceMark& from = {});

}  // namespace overlab
