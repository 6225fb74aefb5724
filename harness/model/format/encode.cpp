#include <rapidjson/writer.h>

#include <cmath>
#include <span>
#include <utility>

#include "base/text.h"
#include "model/format/file.h"
#include "model/format/input.h"
#include "model/format/schema.h"

namespace overlab {
namespace {

using schema::Of;

/// A std::string as a RapidJSON stream, which saves a copy of the whole trace.
struct Text {
  using Ch = char;
  void Put(char c) { bytes.push_back(c); }
  void Flush() {}

  std::string bytes;
};

class Encoder {
 public:
  std::string encode(const Trace& trace, const TraceMark& from) && {
    write(trace, from);
    text_.Put('\n');
    return std::move(text_.bytes);
  }

 private:
  void write(const Trace& trace, const TraceMark& from = {}) {
    out_.StartObject();
    member("overlab_trace", trace_format);
    // A reader keeps what it has for the parts that are left out, so even defaults are written.
    schema::fields(Of<Trace>{}, [&](const char* name, auto field) {
      if (!schema::is_empty(trace.*field)) member(name, trace.*field);
    });
    schema::growing_tables(
        [&](const char* name, auto table, std::size_t first) {
          if (first > 0) member(std::string("earlier_") + name, first);
          out_.Key(name);
          write_list(std::span(trace.*table).subspan(first));
        },
        from);
    out_.EndObject();
  }

  void member(const std::string& name, const auto& value) {
    write(name);
    write(value);
  }

  void write(bool flag) { in_row_ ? out_.Uint(flag) : out_.Bool(flag); }
  void write(Id id) { id == none ? out_.Int(-1) : out_.Uint(id); }
  void write(int number) { out_.Int(number); }
  void write(std::uint8_t number) { out_.Int(number); }
  void write(std::int64_t number) { out_.Int64(number); }
  void write(std::uint64_t number) { out_.Uint64(number); }
  void write(double number) { std::isfinite(number) ? out_.Double(number) : out_.Null(); }

  void write(const std::string& text) {
    const std::string valid = valid_utf8(text);
    out_.String(valid.data(), valid.size());
  }

  void write(const Operation& operation) {
    operation_.set(operation);
    write(operation_);
  }

  template <schema::Enum T>
  void write(const T& value) {
    in_row_ ? write(static_cast<Id>(value)) : write(std::string(schema::name_of(value)));
  }

  template <class T>
  void write(const std::optional<T>& value) {
    write(*value);
  }

  template <class T>
  void write(const std::vector<T>& values) {
    write_list(values);
  }

  template <class T>
  void write(const std::map<std::string, T>& values) {
    out_.StartObject();
    for (const auto& [name, value] : values) member(name, value);
    out_.EndObject();
  }

  template <class T>
  void write(const T& record) {
    if constexpr (schema::is_row<T>) {
      write_row(record);
    } else {
      out_.StartObject();
      schema::fields(Of<T>{}, [&](const char* name, auto field) {
        if (!is_default(record, field)) member(name, record.*field);
      });
      out_.EndObject();
    }
  }

  void write_list(const auto& values) {
    out_.StartArray();
    for (const auto& value : values) write(value);
    out_.EndArray();
  }

  template <class T>
  void write_row(const T& row) {
    int column = 0;
    int wanted = 0;
    schema::fields(Of<T>{}, [&](const char*, auto field) {
      ++column;
      if (!is_default(row, field)) wanted = column;
    });
    const bool nested = std::exchange(in_row_, true);
    out_.StartArray();
    schema::fields(Of<T>{}, [&](const char*, auto field) {
      if (wanted-- > 0) write(row.*field);
    });
    out_.EndArray();
    in_row_ = nested;
  }

  template <class T, class Field, class Owner>
  static bool is_default(const T& record, Field Owner::*field) {
    static const T defaults;
    if constexpr (std::is_scalar_v<Field>) return record.*field == defaults.*field;
    return schema::is_empty(record.*field);
  }

  Text text_;
  rapidjson::Writer<Text> out_{text_};
  bool in_row_ = false;
  schema::OperationRow operation_;
};

}  // namespace

std::string encode_trace(const Trace& trace, const TraceMark& from) {
  return Encoder().encode(trace, from);
}

void save_trace(const Trace& trace, const fs::path& path) {
  write_file_by_suffix(path, encode_trace(trace));
}

}  // namespace overlab
