#pragma once

#include <rapidjson/document.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace overlab::json {

/// A value in a parsed document, which it keeps alive. A member that is absent reads as null.
/// Asking for the wrong type throws InputError, naming the document and the member, where
/// RapidJSON itself would abort.
class Value {
 public:
  /// `origin` names the document in messages.
  static Value parse(std::string_view text, std::string origin);

  bool is_null() const { return node_->IsNull(); }
  bool is_string() const { return node_->IsString(); }
  bool is_number() const { return node_->IsNumber(); }
  bool is_array() const { return node_->IsArray(); }
  bool is_object() const { return node_->IsObject(); }

  Value operator[](const char* name) const;
  /// Null has no items and no members.
  std::vector<Value> items() const;
  std::vector<std::pair<std::string, Value>> members() const;

  bool boolean() const { return expect(node_->IsBool(), "true or false").GetBool(); }
  double number() const { return expect(is_number(), "a number").GetDouble(); }
  std::int64_t integer() const { return expect(node_->IsInt64(), "a whole number").GetInt64(); }
  std::uint64_t natural() const { return expect(node_->IsUint64(), "a count").GetUint64(); }
  std::string string() const {
    const char* text = expect(is_string(), "text").GetString();
    return {text, node_->GetStringLength()};
  }

  /// What Writer wrote of a T.
  template <class T>
  T as() const {
    T content{};
    read(content);
    return content;
  }

  /// For `json_fields`. The member of a `field_if` may be absent.
  const Value& field(const char* name, auto& content) const {
    (*this)[name].read(content);
    return *this;
  }
  const Value& field_if(bool, const char* name, auto& content) const {
    return (*this)[name].is_null() ? *this : field(name, content);
  }

  /// The value as JSON text.
  std::string dump() const;

 private:
  struct Document {
    rapidjson::Document root;
    std::string origin;
  };

  Value(std::shared_ptr<const Document> document, const rapidjson::Value* node, std::string name)
      : document_(std::move(document)), node_(node), name_(std::move(name)) {}
  const rapidjson::Value& expect(bool holds, std::string_view type) const;

  void read(bool& flag) const { flag = boolean(); }
  void read(double& figure) const { figure = number(); }
  void read(int& figure) const { figure = static_cast<int>(integer()); }
  void read(std::unsigned_integral auto& figure) const { figure = natural(); }
  void read(std::string& text) const { text = string(); }

  template <class T>
  void read(std::optional<T>& content) const {
    content = is_null() ? std::nullopt : std::optional(as<T>());
  }

  template <class T>
  void read(std::vector<T>& list) const {
    for (const Value& item : items()) list.push_back(item.as<T>());
  }

  template <class T>
  void read(std::map<std::string, T>& map) const {
    for (const auto& [name, member] : members()) member.read(map[name]);
  }

  template <class T>
  void read(T& content) const {
    if constexpr (std::is_enum_v<T>) {
      for (int index = 0; to_string(content = static_cast<T>(index)) != string(); ++index)
        expect(content != last_enumerator(content), "a word that overlab knows");
    } else {
      json_fields(*this, content);
    }
  }

  std::shared_ptr<const Document> document_;
  const rapidjson::Value* node_;
  std::string name_;
};

}  // namespace overlab::json
