#include "sim/ptx/decode/names.h"

#include <charconv>

#include "base/error.h"

namespace overlab::ptx {

void Names::open_scope() {
  constexpr u32 deepest = 64;
  const u32 depth = scopes_[current_].depth + 1;
  if (depth > deepest) throw InputError("PTX nests more than 64 scopes");
  scopes_.push_back({.parent = current_, .depth = depth});
  current_ = scopes_.size() - 1;
}

void Names::add(std::string_view name, Name meaning) {
  scopes_[current_].names[name] = std::move(meaning);
}

void Names::add_registers(std::string_view prefix, u64 count, Type type) {
  scopes_[current_].registers[prefix] = {count, type};
}

Name* Names::find(std::string_view name, u32 scope) {
  const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  u64 number = ~u64{0};
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
  for (;; scope = scopes_[scope].parent) {
    Scope& here = scopes_[scope];
    if (const auto found = here.names.find(name); found != here.names.end()) return &found->second;
    const auto range = here.registers.find(prefix);
    if (range != here.registers.end() && number < range->second.count) {
      return &(here.names[name] = {.type = range->second.type});
    }
    if (scope == 0) return nullptr;
  }
}

}  // namespace overlab::ptx
