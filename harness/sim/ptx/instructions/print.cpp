// Device `printf`. As on a GPU, the host's own `printf` formats each conversion, from arguments
// that the kernel has packed into a buffer.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "sim/ptx/instructions/addresses.h"
#include "sim/ptx/instructions/library.h"

namespace overlab::ptx {
namespace {

constexpr u64 widest_field = 9999;

template <class T>
std::string formatted(const std::string& conversion, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

class Formatter {
 public:
  Formatter(const Step& step, Core& core, u32 lane, u64 arguments)
      : step_(step), core_(core), lane_(lane), next_argument_(arguments) {}

  std::string format(std::string_view pattern) {
    std::string text;
    for (rest_ = pattern; !rest_.empty();) {
      text += take(std::min(rest_.find('%'), rest_.size()));
      if (!rest_.empty()) text += convert();
    }
    return text;
  }

  int used_arguments = 0;

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_all(std::string_view characters) {
    return take(rest_.find_first_not_of(characters));
  }

  template <class T>
  T argument() {
    T value;
    ++used_arguments;
    next_argument_ = round_up(next_argument_, sizeof value) + sizeof value;
    const u64 address = next_argument_ - sizeof value;
    std::memcpy(&value, locate_bytes(step_, core_, lane_, address, sizeof value, Access::read),
                sizeof value);
    return value;
  }

  /// A width or a precision.
  std::string field() {
    if (rest_.starts_with('*')) {
      take(1);
      return std::to_string(std::clamp<s64>(argument<s32>(), -widest_field, widest_field));
    }
    const std::string_view digits = take_all("0123456789");
    return digits.size() > 4 ? std::to_string(widest_field) : std::string(digits);
  }

  std::string convert() {
    const char* start = rest_.data();
    std::string spec(take(1));
    spec += take_all("-+ #0");
    spec += field();
    if (rest_.starts_with('.')) {
      take(1);
      const std::string precision = field();
      if (!precision.starts_with('-')) spec += "." + precision;
    }
    const std::string length(take_all("hlzjtL"));
    const std::string kind(take(1));
    const auto is_one_of = [&](std::string_view kinds) {
      return !kind.empty() && kinds.find(kind) != kinds.npos;
    };

    if (kind == "%") return "%";
    if (kind == "c") return formatted(spec + kind, argument<s32>());
    if (kind == "p") return formatted(spec + kind, argument<void*>());
    if (is_one_of("fFeEgGaA")) return formatted(spec + kind, argument<f64>());
    if (kind == "s") {
      const u64 address = argument<u64>();
      const std::string text = address == 0 ? "(null)" : read_string(step_, core_, lane_, address);
      return formatted(spec + kind, text.c_str());
    }
    if (!is_one_of("diouxX")) return {start, rest_.data()};
    if (length.empty() || length == "h" || length == "hh") {
      return formatted(spec + length + kind, argument<s32>());
    }
    return formatted(spec + "ll" + kind, argument<long long>());
  }

  const Step& step_;
  Core& core_;
  u32 lane_;
  u64 next_argument_;
  std::string_view rest_;
};

}  // namespace

std::string read_string(const Step& step, Core& core, u32 lane, u64 address) {
  std::string text;
  for (;; ++address) {
    const auto c = static_cast<char>(*locate_bytes(step, core, lane, address, 1, Access::read));
    if (c == '\0') return text;
    text += c;
  }
}

int print_formatted(const Step& step, Core& core, u32 lane, u64 format, u64 arguments) {
  if (format == 0) return -1;
  Formatter formatter(step, core, lane, arguments);
  const std::string text = formatter.format(read_string(step, core, lane, format));
  core.printed += text;
  core.instructions += 4 * text.size();  // so that the budget limits the output too
  return formatter.used_arguments;
}

}  // namespace overlab::ptx
