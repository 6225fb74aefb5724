#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace overlab::yaml {

/// yaml-cpp takes some hundred bytes of memory for each that it reads, so a large file is refused
/// unread. Both limits count what an alias repeats.
struct Limits {
  std::size_t bytes = 256 << 10;
  std::size_t values = 20'000;
};

/// The file as text. Throws InputError, before reading it if it is past the usual limit.
std::string read_text(const std::filesystem::path& path);

/// A value in a file that a person wrote. Whatever is wrong with it is an InputError that names
/// the file, the line and the key.
class Node {
 public:
  /// Takes any encoding that `decode_text` does.
  static Node parse(std::string_view bytes, const std::string& origin, const Limits& limits = {});

  /// False for a key that is absent or has no value.
  explicit operator bool() const { return kind_ != Kind::nothing; }
  bool is_scalar() const { return kind_ == Kind::scalar; }
  bool is_map() const { return kind_ == Kind::map; }
  const std::string& key() const { return key_; }

  /// Requires a map that has no other keys than these.
  const Node& only(const std::vector<std::string>& keys) const;
  Node operator[](std::string_view key) const;
  Node required(std::string_view key) const;
  const std::vector<Node>& members() const;
  /// Nothing is an empty list, and a lone scalar a list of one.
  std::vector<Node> items() const;

  std::string text() const;
  std::string text_or(std::string_view fallback) const;
  /// Text that can be a key, a column or a file's name.
  std::string name() const;
  double number() const;
  double non_negative() const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  enum class Kind { nothing, scalar, list, map };
  friend class Converter;

  Kind kind_ = Kind::nothing;
  std::shared_ptr<const std::string> origin_;
  int line_ = 1;
  std::string key_;  ///< a list's items have the list's
  std::string text_;
  std::vector<Node> children_;
};

}  // namespace overlab::yaml
