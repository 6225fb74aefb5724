#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <cmath>
#include <map>

#include "base/text.h"

namespace overlab::json {

/// Writes one document. Text is always valid UTF-8, and a number that is not finite is null.
class Writer {
 public:
  enum class Style { compact, indented };

  explicit Writer(Style style = Style::compact) : style_(style) { indented_.SetIndent(' ', 2); }

  Writer& begin_object() {
    return write([](auto& out) { out.StartObject(); });
  }
  Writer& end_object() {
    return write([](auto& out) { out.EndObject(); });
  }
  Writer& begin_array() {
    return write([](auto& out) { out.StartArray(); });
  }
  Writer& end_array() {
    return write([](auto& out) { out.EndArray(); });
  }
  Writer& key(std::string_view name) { return value(name); }

  /// Inserts a value that is JSON already.
  Writer& raw(std::string_view text) {
    return write([&](auto& out) { out.RawValue(text.data(), text.size(), rapidjson::kNullType); });
  }

  template <class T>
  Writer& value(const T& content) {
    if constexpr (std::is_integral_v<T>) {
      return raw(fmt::to_string(content));
    } else if constexpr (std::is_enum_v<T>) {
      return value(to_string(content));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      const std::string valid = valid_utf8(content);
      return write([&](auto& out) { out.String(valid.data(), valid.size()); });
    } else {
      T record = content;
      json_fields(begin_object(), record);
      return end_object();
    }
  }

  Writer& value(double number) {
    if (!std::isfinite(number)) return raw("null");
    if (number == std::trunc(number) && std::abs(number) < 1e15) return value(std::llround(number));
    return write([&](auto& out) { out.Double(number); });
  }

  template <class T>
  Writer& value(const std::optional<T>& content) {
    return content ? value(*content) : raw("null");
  }

  template <class T>
  Writer& value(const std::vector<T>& items) {
    // Whole numbers go on one line, since a finding may list hundreds.
    if constexpr (std::is_integral_v<T>) return raw(fmt::format("[{}]", fmt::join(items, ",")));
    begin_array();
    for (const T& item : items) value(item);
    return end_array();
  }

  template <class T>
  Writer& value(const std::map<std::string, T>& members) {
    begin_object();
    for (const auto& [name, member] : members) field(name, member);
    return end_object();
  }

  Writer& field(std::string_view name, const auto& content) { return key(name).value(content); }
  Writer& field_if(bool wanted, std::string_view name, const auto& content) {
    return wanted ? field(name, content) : *this;
  }

  std::string str() const { return {buffer_.GetString(), buffer_.GetSize()}; }

 private:
  Writer& write(auto step) {
    if (style_ == Style::compact) {
      step(compact_);
    } else {
      step(indented_);
    }
    return *this;
  }

  Style style_;
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> compact_{buffer_};
  rapidjson::PrettyWriter<rapidjson::StringBuffer> indented_{buffer_};
};

}  // namespace overlab::json
