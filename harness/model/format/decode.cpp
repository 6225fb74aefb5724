#include "model/format/decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/tables.h"
#include "model/format/file.h"
#include "model/format/json_reader.h"
#include "model/format/schema.h"

namespace overlab {
namespace {

using schema::Of;

class Decoder {
 public:
  explicit Decoder(Input& input) : origin_(input.origin()), in_(input) {}

  /// Reads a fragment that must continue the rows before `mark`.
  Trace decode(const TraceMark& mark) {
    if (in_.peek() == 0) throw InputError(fmt::format("{} is empty", origin_));
    if (in_.peek() != '{') throw foreign();
    Trace fragment;
    bool ours = false;
    std::map<std::string, std::uint64_t> earlier;
    in_.members([&](std::string_view key) {
      constexpr std::string_view prefix = "earlier_";
      if (key == "overlab_trace") {
        ours = true;
        check_format(in_.natural());
      } else if (key.starts_with(prefix)) {
        earlier[std::string(key.substr(prefix.size()))] = in_.natural();
      } else if (!read_table(key, fragment)) {
        read_member(key, fragment);
      }
    });
    in_.expect_end();
    if (!ours) throw foreign();
    schema::growing_tables(
        [&](const char* name, auto, std::size_t present) {
          if (earlier[name] == present) return;
          throw InputError(fmt::format("{} is part of a trace: it follows {} {}, and there are {}",
                                       origin_, earlier[name], name, present));
        },
        mark);
    return fragment;
  }

 private:
  InputError foreign() const {
    return InputError(fmt::format("{} is not an overlab trace", origin_));
  }

  void check_format(std::uint64_t format) const {
    if (format <= trace_format) return;
    throw InputError(
        fmt::format("{} is in trace format {}, and this overlab reads up to {}; update overlab",
                    origin_, format, trace_format));
  }

  bool read_table(std::string_view key, Trace& trace) {
    bool known = false;
    schema::growing_tables(
        [&](std::string_view name, auto table, std::size_t) {
          if (name != key) return;
          known = true;
          read(trace.*table);
        },
        TraceMark{});
    return known;
  }

  template <class T>
  void read_member(std::string_view key, T& record) {
    bool known = false;
    schema::fields(Of<T>{}, [&](std::string_view name, auto field) {
      if (name != key) return;
      known = true;
      read(record.*field);
    });
    if (!known) in_.skip();
  }

  std::int64_t integer_in(std::int64_t lowest, std::int64_t highest) {
    const std::int64_t number = in_.integer();
    if (number < lowest || number > highest) in_.fail(fmt::format("{} is out of range", number));
    return number;
  }

  void read(Id& id) { id = static_cast<Id>(integer_in(-1, none)); }
  void read(std::int64_t& number) { number = in_.integer(); }
  void read(std::uint64_t& number) { number = in_.natural(); }
  void read(std::string& text) { text = in_.string(); }

  void read(int& number) {
    using Limits = std::numeric_limits<int>;
    number = static_cast<int>(integer_in(Limits::min(), Limits::max()));
  }

  void read(std::uint8_t& number) { number = static_cast<std::uint8_t>(integer_in(0, 255)); }

  void read(bool& flag) {
    const std::string_view text = in_.literal();
    flag = text == "1" || text == "true";
    if (!flag && text != "0" && text != "false") in_.fail("expected true or false");
  }

  void read(double& number) {
    const std::string_view text = in_.literal();
    number = std::numeric_limits<double>::quiet_NaN();
    if (text == "null") return;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end) in_.fail("expected a number");
  }

  void read(Trace& other_case) {
    if (std::exchange(in_other_case_, true)) in_.fail("a case has no cases of its own");
    in_.members([&](std::string_view key) {
      if (!read_table(key, other_case)) read_member(key, other_case);
    });
    in_other_case_ = false;
  }

  void read(Operation& operation) {
    operation_.set({});
    read(operation_);
    operation = operation_.get();
  }

  template <schema::Enum T>
  void read(T& value) {
    static constexpr auto names = schema::names(Of<T>{});
    if (in_.peek() != '"') {
      value = static_cast<T>(integer_in(0, names.size() - 1));
      return;
    }
    const auto found = std::ranges::find(names, in_.string());
    if (found == names.end()) in_.fail("an unknown kind");
    value = static_cast<T>(found - names.begin());
  }

  template <class T>
  void read(std::optional<T>& value) {
    read(value.emplace(T{}));
  }

  template <class T>
  void read(std::vector<T>& values) {
    in_.items([&] {
      make_room(values);
      read(values.emplace_back());
    });
  }

  template <class T>
  void read(std::map<std::string, T>& values) {
    in_.members([&](std::string_view key) { read(values[std::string(key)]); });
  }

  template <class T>
  void read(T& record) {
    if constexpr (schema::is_row<T>) {
      read_row(record);
    } else {
      in_.members([&](std::string_view key) { read_member(key, record); });
    }
  }

  template <class T>
  void read_row(T& row) {
    in_.expect('[');
    bool more = in_.peek() != ']';
    schema::fields(Of<T>{}, [&](const char*, auto field) {
      if (!more) return;
      read(row.*field);
      more = in_.accept(',');
    });
    for (; more; more = in_.accept(',')) in_.skip();  // a later version's columns
    in_.expect(']');
  }

  std::string origin_;
  JsonReader in_;
  schema::OperationRow operation_;
  bool in_other_case_ = false;
};

void swap_other_fields(Trace& trace, Trace& fragment) {
  schema::fields(Of<Trace>{},
                 [&](const char*, auto field) { std::swap(trace.*field, fragment.*field); });
}

}  // namespace

void decode_trace(Input& input, Trace& trace) {
  const TraceMark mark = TraceMark::end_of(trace);
  Trace fragment = Decoder(input).decode(mark);
  schema::fields(Of<Trace>{}, [&](const char*, auto field) {
    if (schema::is_empty(fragment.*field)) fragment.*field = trace.*field;
  });
  swap_other_fields(trace, fragment);
  schema::growing_tables(
      [&](const char*, auto table, std::size_t present) {
        if (present == 0) {
          trace.*table = std::move(fragment.*table);
        } else {
          std::ranges::move(fragment.*table, std::back_inserter(trace.*table));
        }
      },
      mark);
  try {
    validate_trace(trace, input.origin(), mark);
  } catch (const InputError&) {
    swap_other_fields(trace, fragment);
    schema::growing_tables(
        [&](const char*, auto table, std::size_t present) { (trace.*table).resize(present); },
        mark);
    throw;
  }
}

void decode_trace(std::string_view text, std::string_view origin, Trace& trace) {
  Input input(text, origin);
  decode_trace(input, trace);
}

Trace load_trace(const fs::path& path) {
  Input input(path);
  Trace trace;
  decode_trace(input, trace);
  return trace;
}

}  // namespace overlab
