#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <cmath>

#include "base/json.h"
#include "base/text.h"

namespace overlab::json {

struct Writer::State {
  explicit State(Style chosen) : style(chosen) { indented.SetIndent(' ', 2); }

  void write(auto step) { style == Style::compact ? step(compact) : step(indented); }

  Style style;
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> compact{buffer};
  rapidjson::PrettyWriter<rapidjson::StringBuffer> indented{buffer};
};

Writer::Writer(Style style) : state_(std::make_unique<State>(style)) {}
Writer::~Writer() = default;

Writer& Writer::begin_object() {
  state_->write([](auto& out) { out.StartObject(); });
  return *this;
}

Writer& Writer::end_object() {
  state_->write([](auto& out) { out.EndObject(); });
  return *this;
}

Writer& Writer::begin_array() {
  state_->write([](auto& out) { out.StartArray(); });
  return *this;
}

Writer& Writer::end_array() {
  state_->write([](auto& out) { out.EndArray(); });
  return *this;
}

Writer& Writer::key(std::string_view name) { return value(name); }

Writer& Writer::null() { return raw("null"); }

Writer& Writer::value(bool flag) { return raw(flag ? "true" : "false"); }

Writer& Writer::value(double number) {
  if (!std::isfinite(number)) return null();
  if (number == std::trunc(number) && std::abs(number) < 1e15) {
    return integer(static_cast<std::int64_t>(number));
  }
  state_->write([&](auto& out) { out.Double(number); });
  return *this;
}

Writer& Writer::value(std::string_view text) {
  const std::string valid = valid_utf8(text);
  state_->write([&](auto& out) { out.String(valid.data(), valid.size()); });
  return *this;
}

Writer& Writer::raw(std::string_view document) {
  state_->write(
      [&](auto& out) { out.RawValue(document.data(), document.size(), rapidjson::kNullType); });
  return *this;
}

Writer& Writer::integer(std::int64_t number) {
  state_->write([&](auto& out) { out.Int64(number); });
  return *this;
}

Writer& Writer::natural(std::uint64_t number) {
  state_->write([&](auto& out) { out.Uint64(number); });
  return *this;
}

std::string Writer::str() const { return {state_->buffer.GetString(), state_->buffer.GetSize()}; }

}  // namespace overlab::json
