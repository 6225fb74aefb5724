#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

// A thin face on CLI11, so that only one file pays for compiling it.
namespace overlab::cli {

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  Option one_of(const std::vector<std::string>& choices);
  Option positive();
  /// What the help calls the value: FILE, SECONDS.
  Option shown_as(const std::string& name);
  Option hidden();

 private:
  CLI::Option* option_;
};

/// Names are CLI11's: "--json", "-o,--output", or a bare word for a positional argument. What the
/// help calls the value may follow a space: "--lab LAB".
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  Option flag(const std::string& names, bool& value, const std::string& help);
  /// For a string, a vector of them, an int or a double.
  template <class Value>
  Option option(const std::string& names, Value& value, const std::string& help);
  /// Another program's command line. The words after `--` are added to it unparsed, since CLI11
  /// would take one such as [a,b] for a list.
  Option command_line(const std::string& name, std::vector<std::string>& words,
                      const std::string& help);

  /// Only the words after `--`, for a command that has positional arguments of its own.
  void trailing(std::vector<std::string>& words) { command_line_ = &words; }

  /// Null unless the command takes a command line.
  std::vector<std::string>* command_line() const { return command_line_; }

 private:
  CLI::App& app_;
  std::vector<std::string>* command_line_ = nullptr;
};

/// Who a command is for; the help lists commands under these headings.
enum class Audience { students, anyone, staff };

/// Binds a command's arguments and returns the function that runs it.
using Binder = std::function<std::function<Exit()>(Arguments&)>;

/// One of these adds a command to the program. Each command has a file and a namespace of its own.
struct Command {
  Command(std::string name, Audience audience, std::string summary, Binder bind);

  /// `bind` ties the arguments to the members of an Options, which `run` then gets.
  template <class Options>
  Command(std::string name, Audience audience, std::string summary,
          void (*bind)(Arguments&, Options&), auto run)
      : Command(std::move(name), audience, std::move(summary), [=](Arguments& arguments) {
          const auto options = std::make_shared<Options>();
          bind(arguments, *options);
          return [=] { return run(*options); };
        }) {}
};

/// Parses the command line, runs the command, and turns exceptions into messages and exit codes.
int run_program(int argc, char** argv);

enum class Output : std::uint8_t { html, perfetto, trace, zip };

/// Throws InputError unless this kind of output may be written to `path`, which may be empty.
/// Someone who takes `option` for a flag gives it their solution, or their profile, by accident.
void check_output(std::string_view option, Output kind, const std::string& path);

}  // namespace overlab::cli
