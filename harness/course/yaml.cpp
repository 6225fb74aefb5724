#include "course/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::yaml {

/// Copies yaml-cpp's graph into a tree. The limits stop aliases that loop or multiply.
class Converter {
 public:
  void fill(Node& node, const YAML::Node& from, int depth) {
    if (depth > 16 || ++count_ > 20'000) node.fail("is nested too deeply, or too large");
    if (from.IsScalar()) {
      node.kind_ = Node::Kind::scalar;
      node.text_ = from.Scalar();
    } else if (from.IsSequence()) {
      node.kind_ = Node::Kind::list;
      for (const YAML::Node& item : from) fill(add(node, node.key_, item), item, depth + 1);
    } else if (from.IsMap()) {
      node.kind_ = Node::Kind::map;
      for (const auto& member : from) {
        const std::string key = member.first.IsScalar() ? member.first.Scalar() : "";
        const bool repeated = std::ranges::count(node.children_, key, &Node::key_) > 0;
        Node& child = add(node, key, member.first);
        if (repeated) child.fail("is given twice");
        fill(child, member.second, depth + 1);
      }
    }
  }

 private:
  static Node& add(Node& parent, const std::string& key, const YAML::Node& place) {
    Node& child = parent.children_.emplace_back();
    child.origin_ = parent.origin_;
    child.key_ = key;
    child.line_ = std::max(place.Mark().line + 1, parent.line_);
    return child;
  }

  int count_ = 0;
};

Node Node::parse(std::string_view bytes, const std::string& origin) {
  Node root;
  root.origin_ = std::make_shared<const std::string>(origin);
  try {
    Converter().fill(root, YAML::Load(decode_text(bytes)), 0);
  } catch (const YAML::Exception& error) {
    throw InputError(
        fmt::format("{}:{}: this is not valid YAML: {}; look at its indentation, and put text that "
                    "has any of : ? # [ {{ in quotes",
                    origin, std::max(error.mark.line + 1, 1), error.msg));
  }
  return root;
}

void Node::fail(std::string_view problem) const {
  const std::string subject = key_.empty() ? "the file" : "'" + key_ + "'";
  throw InputError(fmt::format("{}:{}: {} {}", *origin_, line_, subject, problem));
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

double Node::number() const {
  double value = 0;
  const char* end = text_.data() + text_.size();
  const auto [stop, error] = std::from_chars(text_.data(), end, value);
  if (!is_scalar() || error != std::errc() || stop != end || !std::isfinite(value)) {
    fail(is_scalar() ? fmt::format("must be a number, not '{}'", text_) : "must be a number");
  }
  return value;
}

double Node::non_negative() const {
  if (number() < 0) fail("must not be negative");
  return number();
}

}  // namespace overlab::yaml
