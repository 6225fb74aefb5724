#pragma once

#include "model/format/json_reader.h"

namespace overlab::import {

/// Walks what PyTorch writes, which is often not quite JSON: it is printed from format strings, so
/// text may hold bare quotes and backslashes, a value may be missing or `inf`, and commas may be
/// left over. Valid JSON reads as JsonReader reads it, and failures are that class's.
class LooseJson {
 public:
  explicit LooseJson(Input& input) : input_(input), in_(input) {}

  char peek() { return in_.peek(); }

  /// Calls `read_item()`, which must read or skip one value, for each item of an array.
  void items(auto&& read_item) { sequence('[', ']', read_item); }

  /// The same for an object: `read_member(key)`.
  void members(auto&& read_member) {
    std::string key;
    sequence('{', '}', [&] {
      key = in_.string();
      in_.expect(':');
      read_member(std::string_view(key));
    });
  }

  /// Text without its quotes, or a number as it is spelled; valid until the next call. An array or
  /// an object is skipped, and like a missing value gives nothing.
  std::string_view scalar();
  void skip();
  void expect_end() { in_.expect_end(); }

 private:
  void sequence(char open, char close, auto&& read_one) {
    in_.expect(open);
    while (!in_.accept(close)) {
      if (in_.accept(',')) continue;
      read_one();
      if (peek() != close) in_.expect(',');
    }
  }

  std::string_view text();

  Input& input_;
  JsonReader in_;
};

}  // namespace overlab::import
