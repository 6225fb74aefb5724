#include "base/json_value.h"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "base/error.h"

namespace overlab::json {

Value Value::parse(std::string_view text, std::string origin) {
  auto document = std::make_shared<Document>();
  document->origin = std::move(origin);
  rapidjson::Document& root = document->root;
  root.Parse<rapidjson::kParseIterativeFlag>(text.data(), text.size());
  if (root.HasParseError()) {
    throw InputError("{} is not valid JSON at byte {}: {}", document->origin, root.GetErrorOffset(),
                     rapidjson::GetParseError_En(root.GetParseError()));
  }
  return {document, &root, "the document"};
}

const rapidjson::Value& Value::expect(bool holds, std::string_view type) const {
  if (!holds) throw InputError("{}: {} must be {}", document_->origin, name_, type);
  return *node_;
}

Value Value::operator[](const char* name) const {
  static const rapidjson::Value absent;
  const bool present = !is_null() && expect(is_object(), "an object").HasMember(name);
  return {document_, present ? &(*node_)[name] : &absent, fmt::format("\"{}\"", name)};
}

std::vector<Value> Value::items() const {
  std::vector<Value> result;
  if (is_null()) return result;
  for (const rapidjson::Value& item : expect(is_array(), "a list").GetArray())
    result.push_back({document_, &item, "an item of " + name_});
  return result;
}

std::vector<std::pair<std::string, Value>> Value::members() const {
  std::vector<std::pair<std::string, Value>> result;
  if (is_null()) return result;
  for (const auto& member : expect(is_object(), "an object").GetObject()) {
    const std::string name(member.name.GetString(), member.name.GetStringLength());
    result.emplace_back(name, Value(document_, &member.value, fmt::format("\"{}\"", name)));
  }
  return result;
}

std::string Value::dump() const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  node_->Accept(writer);
  return {buffer.GetString(), buffer.GetSize()};
}

}  // namespace overlab::json
