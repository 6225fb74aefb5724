#include "run/program/witness.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace overlab::program {
namespace {

using namespace std::chrono_literals;

constexpr Nanos least_hold = 10 * millisecond;
constexpr Nanos longest_hold = 1000 * millisecond;
/// A witness takes up to four more runs, which a slow program is spared.
constexpr auto longest_witnessed_run = 10s;
constexpr std::size_t longest_witness_line = 200;

bool is_about_time(std::string_view word) {
  constexpr std::string_view words[] = {
      "s",        "ms",          "us",           "ns",           "µs",
      "sec",      "secs",        "msec",         "usec",         "second",
      "seconds",  "millisecond", "milliseconds", "microseconds", "time",
      "times",    "timing",      "elapsed",      "took",         "runtime",
      "duration", "latency",     "speedup",      "bandwidth",    "throughput",
      "gflops",   "tflops",      "cycles"};
  return std::ranges::count(words, to_lower(word)) > 0;
}

bool is_in_number(char letter) { return (letter >= '0' && letter <= '9') || letter == '.'; }

bool is_in_word(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalpha(byte) != 0 || byte >= 0x80;
}

/// Numbers, words, and every other sign but a space by itself.
std::vector<std::string> tokens_of(std::string_view line) {
  std::vector<std::string> tokens;
  char last = ' ';
  for (const char letter : line) {
    if ((is_in_number(letter) && is_in_number(last)) || (is_in_word(letter) && is_in_word(last))) {
      tokens.back() += letter;
    } else if (letter != ' ') {
      tokens.emplace_back(1, letter);
    }
    last = letter;
  }
  return tokens;
}

struct Output {
  std::vector<std::string> lines;
  std::vector<std::string> timeless;

  std::string_view timeless_at(std::size_t line) const {
    return line < timeless.size() ? std::string_view(timeless[line]) : "";
  }
  std::string shown_at(std::size_t line) const {
    if (line >= lines.size()) return "";
    return valid_utf8(trim(lines[line]).substr(0, longest_witness_line));
  }
};

/// The first line in which the held runs agree with each other, and not with the usual one.
std::optional<std::size_t> first_change(const Output& usual, const Output& held,
                                        const Output& held_longer) {
  for (std::size_t line = 0; line < std::max(usual.lines.size(), held.lines.size()); ++line) {
    const std::string_view text = held.timeless_at(line);
    if (text != usual.timeless_at(line) && text == held_longer.timeless_at(line)) return line;
  }
  return std::nullopt;
}

/// Long enough for the race's second operation to be over, in whole milliseconds.
Nanos hold_for(const Trace& trace, const Operation& first, const Operation& second) {
  const Nanos end = std::max(second.end, trace.calls[second.call].end);
  const Nanos gap = end - trace.calls[first.call].start;
  return std::clamp(least_hold + 2 * gap, least_hold, longest_hold) / millisecond * millisecond;
}

}  // namespace

std::vector<std::string> without_times(const std::vector<std::string>& lines) {
  std::vector<std::string> timeless;
  for (const std::string& line : lines) {
    std::vector<std::string> tokens = tokens_of(line);
    const bool has_times = std::ranges::any_of(tokens, is_about_time);
    for (std::size_t index = 0; has_times && index < tokens.size(); ++index) {
      const bool has_unit = index + 1 < tokens.size() && is_about_time(tokens[index + 1]);
      std::string& token = tokens[index];
      if (is_in_number(token[0]) && (has_unit || contains(token, "."))) token = "#";
    }
    timeless.push_back(join(tokens, " "));
  }
  return timeless;
}

const Finding* first_race(const Analysis& analysis) {
  const auto race = std::ranges::find_if(analysis.findings, [](const Finding& finding) {
    return finding.code == Code::race && finding.severity == Severity::error &&
           finding.operations.size() >= 2;
  });
  return race == analysis.findings.end() ? nullptr : &*race;
}

std::optional<Witness> find_witness(const Trace& trace, const Analysis& analysis, Runs& runs) {
  const Finding* race = first_race(analysis);
  if (race == nullptr || !trace.exact || trace.was_cut_short() ||
      runs.first_took() > longest_witnessed_run) {
    return std::nullopt;
  }
  const Operation& first = trace.operations[race->operations[0]];
  const Operation& second = trace.operations[race->operations[1]];
  const auto is_other_process = [](const Call& call) { return call.process != 0; };
  if (first.call == second.call || std::ranges::any_of(trace.calls, is_other_process)) {
    return std::nullopt;
  }

  const auto run = [&](Nanos delay) -> std::optional<Output> {
    std::optional<inject::Hold> hold;
    if (delay > 0) hold = inject::Hold::of_call(trace, first.call, delay);
    const auto text = runs.output(10s + 4 * runs.first_took(), hold);
    if (!text) return std::nullopt;
    const std::vector<std::string> lines = split(*text, '\n');
    return Output{lines, without_times(lines)};
  };
  const Nanos delay = hold_for(trace, first, second);
  const auto usual = run(0);
  const auto held = usual ? run(delay) : std::nullopt;
  if (!held || held->timeless == usual->timeless) return std::nullopt;
  const auto usual_again = run(0);
  if (!usual_again || usual_again->timeless != usual->timeless) return std::nullopt;
  // A time that is printed as a bare number follows the delay, and a wrong answer does not.
  const auto held_longer = run(2 * delay);
  const auto line = held_longer ? first_change(*usual, *held, *held_longer) : std::nullopt;
  if (!line) return std::nullopt;
  return Witness{first.site, delay, usual->shown_at(*line), held->shown_at(*line)};
}

}  // namespace overlab::program
