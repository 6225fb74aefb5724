#include "app/cli/usage.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/error.h"
#include "base/text.h"

namespace overlab::cli {
namespace {

/// What other tools call the same thing.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"test", "check"}, {"watch", "check --watch"}, {"submit", "pack"},       {"status", "list"},
    {"start", "init"}, {"next", "list"},           {"version", "--version"}, {"profile", "trace"}};

constexpr std::string_view stray_flag_advice =
    "; nvcc's flags go in --nvcc \"FLAGS\", and the program's own after --";

std::string typed_name(const CLI::App& command) {
  return command.get_parent() != nullptr ? "overlab " + command.get_name() : "overlab";
}

std::string usage_of(const CLI::App& command) {
  std::string usage = typed_name(command) + (command.get_parent() == nullptr ? " COMMAND" : "");
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;
    const std::string value = option->get_type_name();
    if (option->get_positional()) {
      usage += option->get_required() ? " " + value : " [" + value + "]";
    } else if (option->get_required()) {
      usage += fmt::format(" {} {}", option->get_name(), value);
    }
  }
  return usage;
}

std::string describe_unknown(const CLI::App& command, const std::string& name) {
  std::vector<std::string> names;
  bool runs_a_program = false;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
    runs_a_program |= option->get_type_name().starts_with("-- ");
  }
  const std::string what = "there is no option --" + name;
  const std::string guess = nearest(name, names);
  if (resembles(name, guess)) return fmt::format("{}; did you mean --{}?", what, guess);
  if (command.get_name() == "run") return what + std::string(stray_flag_advice);
  return runs_a_program ? what + "; if it is the program's, put -- before the program" : what;
}

std::string describe_problem(const CLI::App& command, const CLI::Error& error) {
  for (const std::string& word : command.remaining()) {
    if (word.size() > 2 && word.starts_with("--")) {
      return describe_unknown(command, word.substr(2, word.find('=') - 2));
    }
    if (word.starts_with('-') && command.get_name() == "run") {
      return fmt::format("there is no option {}{}", word, stray_flag_advice);
    }
  }
  const std::vector<const CLI::Option*> options = command.get_options();
  const auto missing = std::ranges::find_if(options, [](const CLI::Option* option) {
    return option->get_positional() && option->get_required() && option->empty();
  });
  if (missing == options.end() || error.get_name() != "RequiredError") return error.what();
  std::string what = (*missing)->get_type_name() + " is missing";
  for (const CLI::Option* option : options) {
    if (option->count() < 2) continue;
    what +=
        fmt::format("; {} took {}, so put it first", option->get_name(), option->results().back());
  }
  return what;
}

}  // namespace

void refuse_command(std::string_view word, const std::vector<std::string>& names) {
  std::string guess = nearest(word, names);
  for (const auto& [theirs, ours] : synonyms) {
    if (word == theirs) guess = ours;
  }
  throw InputError("there is no command '{}'; did you mean '{}'?", word, guess);
}

void require_values(const CLI::App& command, std::span<char*> words) {
  const auto option_at = [&](std::size_t at) {
    return words[at][0] == '-' ? command.get_option_no_throw(words[at]) : nullptr;
  };
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    const CLI::Option* option = option_at(at);
    if (option == nullptr || option->get_items_expected_min() == 0 ||
        option_at(at + 1) == nullptr) {
      continue;
    }
    throw InputError("{} needs its {} before {}", words[at], option->get_type_name(),
                     words[at + 1]);
  }
}

std::string describe_failure(const CLI::App& command, const CLI::Error& error) {
  return fmt::format("{}\nUsage: {}\n`{} --help` has the rest.", describe_problem(command, error),
                     usage_of(command), typed_name(command));
}

}  // namespace overlab::cli
