#include "app/cli/command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>

#include "app/cli/usage.h"
#include "base/layout.h"
#include "base/text.h"
#include "report/style.h"

namespace overlab::cli {
namespace {

struct Entry {
  std::string name;
  Audience audience;
  std::string summary;
  Binder bind;
};

std::vector<Entry>& entries() {
  static std::vector<Entry> all;
  return all;
}

/// To fit beside the options' names in 80 columns.
std::string wrapped(const std::string& help) { return report::wrap(help, 0, 0, {.width = 50}); }

Exit parse_and_run(int argc, char** argv) {
  constexpr std::array headings = {"Working through the course", "Any CUDA program",
                                   "Teaching and grading"};
  CLI::App app("Teach, trace and grade CUDA streams and events.", "overlab");
  app.set_version_flag("--version", fmt::format("overlab {}", layout::version()));
  app.require_subcommand(0, 1);

  std::ranges::sort(entries(), {}, [](const Entry& e) { return std::tie(e.audience, e.name); });
  std::vector<std::string> names;
  std::vector<std::string>* command_line = nullptr;
  std::vector<std::pair<CLI::App*, std::function<Exit()>>> commands;
  for (const Entry& entry : entries()) {
    CLI::App* command = app.add_subcommand(entry.name, entry.summary);
    command->group(headings.at(static_cast<std::size_t>(entry.audience)));
    Arguments arguments(*command);
    commands.emplace_back(command, entry.bind(arguments));
    names.push_back(entry.name);
    if (argc > 1 && entry.name == argv[1]) command_line = arguments.command_line();
  }
  // The commands share the first formatter, whose column is too wide for their summaries.
  app.formatter(std::make_shared<CLI::Formatter>())->get_formatter()->column_width(14);
  if (argc > 1 && argv[1] == std::string_view("help")) {
    const bool named = argc > 2 && argv[2][0] != '-';
    if (named && std::ranges::count(names, argv[2]) == 0) refuse_command(argv[2], names);
    fmt::print("{}", named ? app.get_subcommand(argv[2])->help("overlab") : app.help());
    return Exit::ok;
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    refuse_command(argv[1], names);
  }

  char** const end = argv + argc;
  char** const rest = command_line ? std::find(argv, end, std::string_view("--")) : end;
  if (argc > 1 && argv[1][0] != '-') require_values(*app.get_subcommand(argv[1]), {argv + 2, rest});
  try {
    app.parse(static_cast<int>(rest - argv), argv);
    if (rest != end) command_line->insert(command_line->end(), rest + 1, end);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) {
      const std::vector<CLI::App*> used = app.get_subcommands();
      throw InputError(describe_failure(used.empty() ? app : *used.front(), error));
    }
    app.exit(error);
    return Exit::ok;
  }
  for (const auto& [command, run] : commands) {
    if (command->parsed()) return run();
  }
  fmt::print(stderr, "{}", app.help());
  return Exit::bad_input;
}

}  // namespace

Option Option::required() { return Option(option_->required()); }

Option Option::one_of(const std::vector<std::string>& choices) {
  return Option(
      option_->check(CLI::IsMember(choices).description(""))->type_name(join(choices, "|")));
}

Option Option::positive() {
  return Option(option_->check([](const std::string& text) -> std::string {
    return std::strtod(text.c_str(), nullptr) > 0 ? "" : "must be a number above zero";
  }));
}

Option Option::shown_as(const std::string& name) { return Option(option_->type_name(name)); }

Option Option::hidden() { return Option(option_->group("")); }

Option Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  return Option(app_.add_flag(names, value, wrapped(help)));
}

template <class Value>
Option Arguments::option(const std::string& names, Value& value, const std::string& help) {
  const std::vector<std::string> words = split(names, ' ');
  Option added(app_.add_option(words[0], value, wrapped(help)));
  return words.size() > 1 ? added.shown_as(words[1]) : added;
}

template Option Arguments::option(const std::string&, std::string&, const std::string&);
template Option Arguments::option(const std::string&, std::vector<std::string>&,
                                  const std::string&);
template Option Arguments::option(const std::string&, int&, const std::string&);
template Option Arguments::option(const std::string&, double&, const std::string&);

Option Arguments::command_line(const std::string& name, std::vector<std::string>& words,
                               const std::string& help) {
  command_line_ = &words;
  return option(name, words, help).shown_as("-- " + name);
}

Command::Command(std::string name, Audience audience, std::string summary, Binder bind) {
  entries().push_back({std::move(name), audience, std::move(summary), std::move(bind)});
}

int run_program(int argc, char** argv) {
  try {
    return static_cast<int>(parse_and_run(argc, argv));
  } catch (const InputError& error) {
    fmt::print(stderr, "overlab: {}\n", error.what());
    return static_cast<int>(Exit::bad_input);
  } catch (const std::exception& error) {
    fmt::print(stderr, "overlab: {}\n", error.what());
    return static_cast<int>(Exit::unjudged);
  }
}

}  // namespace overlab::cli
