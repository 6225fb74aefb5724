#pragma once

#include "base/error.h"
#include "base/files.h"
#include "base/json_value.h"
#include "base/json_writer.h"

// A struct that is stored declares its members once, for writing and reading, in its own namespace:
//
//   void json_fields(auto& io, Hint& hint) { io.field("text", hint.text); }
//
// An enum is stored as its `to_string`, and reading one needs its `last_enumerator`.
namespace overlab::json {

/// Throws InputError.
inline Value load(const fs::path& path) { return Value::parse(read_file(path), path); }

/// Nothing if the file is missing or damaged.
template <class T>
std::optional<T> load_if_whole(const fs::path& path) try {
  return load(path).as<T>();
} catch (const InputError&) {
  return std::nullopt;
}

void save(const fs::path& path, const auto& content) {
  write_file(path, Writer().value(content).str() + '\n');
}

}  // namespace overlab::json
