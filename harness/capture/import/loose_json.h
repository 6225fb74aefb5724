#pragma once

#include "model/format/json_reader.h"

namespace overlab::import {

/// Walks what PyTorch writes, which is often not quite JSON: it is printed from format strings, so
/// text may hold bare quotes and backslashes, a value may be missing or `inf`, and commas may be
/// left over. Valid JSON reads as JsonReader reads it, and failures are that class's.
class LooseJson : private JsonReader {
 public:
  explicit LooseJson(Input& input) : JsonReader(input, true), input_(input) {}

  using JsonReader::expect_end, JsonReader::items, JsonReader::members, JsonReader::peek;

  /// Text without its quotes, or a number as it is spelled; valid until the next call. An array or
  /// an object is skipped, and like a missing value gives nothing.
  std::string_view scalar();
  void skip();

 private:
  std::string_view text();

  Input& input_;
};

}  // namespace overlab::import
