#pragma once

#include <cstdint>

// The first version of Landlock's interface. Conda's compilers come with kernel headers that are
// older than <linux/landlock.h>. The calls have these numbers on every architecture.
namespace overlab::sandbox::landlock_abi {

constexpr long create_ruleset_call = 444;
constexpr long add_rule_call = 445;
constexpr long restrict_self_call = 446;

constexpr std::uint64_t execute_right = 1 << 0;
constexpr std::uint64_t write_file_right = 1 << 1;
constexpr std::uint64_t read_file_right = 1 << 2;
constexpr std::uint64_t read_folder_right = 1 << 3;
constexpr std::uint64_t file_rights = execute_right | write_file_right | read_file_right;
/// The other nine make or remove a folder's entries.
constexpr std::uint64_t all_rights = (1 << 13) - 1;

constexpr int path_rule_kind = 1;

struct [[gnu::packed]] PathRule {
  std::uint64_t rights;
  std::int32_t descriptor;
};

}  // namespace overlab::sandbox::landlock_abi
