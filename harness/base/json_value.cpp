#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "base/error.h"
#include "base/json.h"

namespace overlab::json {
namespace {

const rapidjson::Value& at(const void* node) {
  static const rapidjson::Value absent;
  return node == nullptr ? absent : *static_cast<const rapidjson::Value*>(node);
}

}  // namespace

struct Value::Document {
  rapidjson::Document root;
  std::string origin;
};

Value::Value(std::shared_ptr<const Document> document, const void* node, std::string name)
    : document_(std::move(document)), node_(node), name_(std::move(name)) {}

Value Value::parse(std::string_view text, std::string origin) {
  auto document = std::make_shared<Document>();
  document->origin = std::move(origin);
  rapidjson::Document& root = document->root;
  root.Parse<rapidjson::kParseIterativeFlag>(text.data(), text.size());
  if (root.HasParseError()) {
    throw InputError(fmt::format("{} is not valid JSON at byte {}: {}", document->origin,
                                 root.GetErrorOffset(),
                                 rapidjson::GetParseError_En(root.GetParseError())));
  }
  return {document, static_cast<const rapidjson::Value*>(&root), "the document"};
}

void Value::expect(bool holds, std::string_view type) const {
  if (!holds) throw InputError(fmt::format("{}: {} must be {}", document_->origin, name_, type));
}

bool Value::is_null() const { return at(node_).IsNull(); }
bool Value::is_string() const { return at(node_).IsString(); }
bool Value::is_number() const { return at(node_).IsNumber(); }
bool Value::is_array() const { return at(node_).IsArray(); }
bool Value::is_object() const { return at(node_).IsObject(); }

Value Value::operator[](std::string_view name) const {
  expect(is_object() || is_null(), "an object");
  const rapidjson::Value* found = nullptr;
  if (is_object()) {
    const auto member = at(node_).FindMember(std::string(name).c_str());
    if (member != at(node_).MemberEnd()) found = &member->value;
  }
  return {document_, found, fmt::format("\"{}\"", name)};
}

std::vector<Value> Value::items() const {
  std::vector<Value> result;
  if (is_null()) return result;
  expect(is_array(), "a list");
  for (const rapidjson::Value& item : at(node_).GetArray()) {
    result.push_back({document_, &item, "an item of " + name_});
  }
  return result;
}

std::vector<std::pair<std::string, Value>> Value::members() const {
  std::vector<std::pair<std::string, Value>> result;
  if (is_null()) return result;
  expect(is_object(), "an object");
  for (const auto& member : at(node_).GetObject()) {
    const std::string name(member.name.GetString(), member.name.GetStringLength());
    result.emplace_back(name, Value(document_, &member.value, fmt::format("\"{}\"", name)));
  }
  return result;
}

bool Value::boolean() const {
  expect(at(node_).IsBool(), "true or false");
  return at(node_).GetBool();
}

double Value::number() const {
  expect(is_number(), "a number");
  return at(node_).GetDouble();
}

std::int64_t Value::integer() const {
  expect(at(node_).IsInt64(), "a whole number");
  return at(node_).GetInt64();
}

std::uint64_t Value::natural() const {
  expect(at(node_).IsUint64(), "a whole number, zero or more");
  return at(node_).GetUint64();
}

std::string Value::string() const {
  expect(is_string(), "text");
  return {at(node_).GetString(), at(node_).GetStringLength()};
}

std::string Value::dump() const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  at(node_).Accept(writer);
  return {buffer.GetString(), buffer.GetSize()};
}

}  // namespace overlab::json
