#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A small face on RapidJSON for documents that fit in memory. Big traces stream through
// RapidJSON's own reader instead.
namespace overlab::json {

/// Writes one document. Text is always valid UTF-8, and a number that is not finite is null.
class Writer {
 public:
  enum class Style { compact, indented };

  explicit Writer(Style style = Style::compact);
  ~Writer();

  Writer& begin_object();
  Writer& end_object();
  Writer& begin_array();
  Writer& end_array();
  Writer& key(std::string_view name);

  Writer& null();
  Writer& value(bool flag);
  Writer& value(double number);
  Writer& value(std::string_view text);
  Writer& value(const char* text) { return value(std::string_view(text)); }
  Writer& value(std::signed_integral auto number) { return integer(number); }
  Writer& value(std::unsigned_integral auto number) { return natural(number); }
  /// Inserts a value that is JSON already.
  Writer& raw(std::string_view document);

  Writer& field(std::string_view name, const auto& content) { return key(name).value(content); }

  std::string str() const;

 private:
  Writer& integer(std::int64_t number);
  Writer& natural(std::uint64_t number);

  struct State;
  std::unique_ptr<State> state_;
};

/// A value in a parsed document, which it keeps alive. A member that is absent reads as null.
/// Asking for the wrong type throws InputError, naming the document and the member.
class Value {
 public:
  /// `origin` names the document in messages.
  static Value parse(std::string_view text, std::string origin);

  bool is_null() const;
  bool is_string() const;
  bool is_number() const;
  bool is_array() const;
  bool is_object() const;

  Value operator[](std::string_view name) const;
  /// Null has no items and no members.
  std::vector<Value> items() const;
  std::vector<std::pair<std::string, Value>> members() const;

  bool boolean() const;
  double number() const;
  std::int64_t integer() const;
  std::uint64_t natural() const;
  std::string string() const;

  /// The value as JSON text.
  std::string dump() const;

 private:
  struct Document;
  Value(std::shared_ptr<const Document> document, const void* node, std::string name);
  void expect(bool holds, std::string_view type) const;

  std::shared_ptr<const Document> document_;
  const void* node_;
  std::string name_;
};

}  // namespace overlab::json
