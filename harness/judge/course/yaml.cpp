#include "judge/course/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/encoding.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace overlab::yaml {
namespace {

void check_size(std::uintmax_t size, const std::string& origin, const Limits& limits) {
  if (size <= limits.bytes) return;
  throw InputError("{} is larger than {} KiB, the limit for such a file; is it the right one?",
                   origin, limits.bytes >> 10);
}

/// Ruby, which writes Gradescope's files, puts some names in base 64.
std::string scalar_of(const YAML::Node& node) {
  if (!node.Tag().ends_with("binary")) return node.Scalar();
  const std::vector<unsigned char> bytes = YAML::DecodeBase64(node.Scalar());
  return valid_utf8(std::string(bytes.begin(), bytes.end()));
}

}  // namespace

/// Copies yaml-cpp's graph into a tree. The limits stop aliases that loop or multiply.
class Converter {
 public:
  explicit Converter(const Limits& limits) : limits_(limits) {}

  void fill(Node& node, const YAML::Node& from, int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) node.fail("is nested too deeply");
    if (from.IsScalar()) {
      count(node, from.Scalar());
      node.kind_ = Node::Kind::scalar;
      node.text_ = scalar_of(from);
    } else if (from.IsSequence()) {
      node.kind_ = Node::Kind::list;
      for (const YAML::Node& item : from) fill(add(node, node.key_, item), item, depth + 1);
    } else if (from.IsMap()) {
      fill_map(node, from, depth);
    }
  }

 private:
  void fill_map(Node& node, const YAML::Node& from, int depth) {
    node.kind_ = Node::Kind::map;
    std::set<std::string> keys;
    for (const auto& member : from) {
      constexpr std::size_t longest_key = 256;  // each item of a list has a copy of the list's
      const std::string key = member.first.IsScalar() ? member.first.Scalar() : "";
      Node& child = add(node, key.substr(0, longest_key), member.first);
      count(child, key);
      if (!keys.insert(key).second) child.fail("is given twice");
      fill(child, member.second, depth + 1);
    }
  }

  Node& add(Node& parent, const std::string& key, const YAML::Node& place) {
    Node& child = parent.children_.emplace_back();
    child.origin_ = parent.origin_;
    child.key_ = key;
    child.line_ = std::max(place.Mark().line + 1, parent.line_);
    if (++values_ > limits_.values)
      child.fail(fmt::format("takes the file past {} values, with its aliases", limits_.values));
    return child;
  }

  void count(const Node& node, const std::string& text) {
    bytes_ += text.size();
    if (bytes_ > limits_.bytes)
      node.fail(fmt::format("takes the file past {} KiB, with its aliases", limits_.bytes >> 10));
  }

  const Limits& limits_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

std::string read_text(const fs::path& path) {
  std::error_code unknown;
  const std::uintmax_t size = fs::file_size(path, unknown);
  if (!unknown) check_size(size, path.string(), {});
  // What is pasted from a web page has no-break spaces, which YAML takes for letters.
  return replace_all(decode_text(read_file(path)), "\u00A0", " ");
}

Node Node::parse(std::string_view bytes, const std::string& origin, const Limits& limits) {
  check_size(bytes.size(), origin, limits);
  Node root;
  root.origin_ = std::make_shared<const std::string>(origin);
  try {
    Converter(limits).fill(root, YAML::Load(decode_text(bytes)), 0);
  } catch (const YAML::DeepRecursion& error) {
    throw InputError("{}:{}: this is nested too deeply", origin, error.mark.line + 1);
  } catch (const YAML::Exception& error) {
    throw InputError(
        "{}:{}: this is not valid YAML: {}; look at its indentation, and put text that "
        "has any of : ? # [ {{ in quotes",
        origin, std::max(error.mark.line + 1, 1), error.msg);
  }
  return root;
}

void Node::fail(std::string_view problem) const {
  const std::string subject = key_.empty() ? "the file" : "'" + key_ + "'";
  throw InputError("{}:{}: {} {}", *origin_, line_, subject, problem);
}

const std::vector<Node>& Node::members() const {
  if (*this && !is_map()) fail("must hold `key: value` pairs");
  return children_;
}

const Node& Node::only(const std::vector<std::string>& keys) const {
  for (const Node& member : members()) {
    if (std::ranges::count(keys, member.key_) > 0) continue;
    member.fail(fmt::format("is not a key here; did you mean '{}'? The keys are {}",
                            nearest(member.key_, keys), join(keys, ", ")));
  }
  return *this;
}

Node Node::operator[](std::string_view key) const {
  for (const Node& member : members()) {
    if (member.key_ == key) return member;
  }
  Node absent;
  absent.origin_ = origin_;
  absent.line_ = line_;
  absent.key_ = key;
  return absent;
}

Node Node::required(std::string_view key) const {
  Node member = (*this)[key];
  if (!member) member.fail("is missing");
  return member;
}

std::vector<Node> Node::items() const {
  if (is_map()) fail("must be a list, with `- ` before each item");
  return is_scalar() ? std::vector{*this} : children_;
}

std::string Node::text() const {
  if (!is_scalar()) fail("must be text; put it in quotes if it has a colon or a bracket");
  return std::string(trim(text_));
}

std::string Node::text_or(std::string_view fallback) const {
  return *this ? text() : std::string(fallback);
}

std::string Node::name() const {
  const std::string name = text();
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_";
  if (name.empty() || name.find_first_not_of(allowed) != std::string::npos) {
    fail(fmt::format("must be lower-case letters, digits, '-' and '_', not '{}'", name));
  }
  return name;
}

double Node::number() const {
  if (!is_scalar()) fail("must be a number");
  const std::optional<double> value = to_number<double>(text_);
  if (!value || !std::isfinite(*value)) fail(fmt::format("must be a number, not '{}'", text_));
  return *value;
}

double Node::non_negative() const {
  if (number() < 0) fail("must not be negative");
  return number();
}

}  // namespace overlab::yaml
