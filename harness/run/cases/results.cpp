// The elements' type is not known, so eight bytes at a time are read as a double, as floats and as
// bytes. They are far off only if they are so in every reading.
#include "run/cases/results.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <optional>

#include "run/cases/array_files.h"

namespace overlab::cases {
namespace {

using Kind = Likeness::Kind;

constexpr std::size_t unit = 8;
/// A smaller array may be partial sums, which depend on how the work is divided.
constexpr std::size_t least_array = 16 << 10;
/// As a share of the input's bytes.
constexpr double least_result_share = 0.25;
/// Two arrays are of one job if this share of their values is the same, zeros apart.
constexpr double least_same_share = 1.0 / 16;
constexpr double few_results = 1.0 / 64;
constexpr double most_padding = 0.125;
/// Far more than rounding gives, as a share of the value or of the array's usual one.
constexpr double far_off = 1e-3;
/// Between the quartiles. Bytes that are read as the wrong type have every magnitude.
constexpr double widest_spread = 1e20;

template <class Number>
Number number_at(const std::string& bytes, std::size_t at) {
  Number number = 0;
  std::memcpy(&number, &bytes[at], sizeof number);
  return number;
}

/// Reads the expected array as numbers of one type.
template <class Number>
class Reading {
 public:
  explicit Reading(const std::string& expected) : expected_(expected) {
    constexpr std::size_t samples = 1000;
    const std::size_t step = (expected.size() / unit / samples + 1) * unit;
    std::vector<double> sizes;
    for (std::size_t at = 0; at + unit <= expected.size(); at += step) {
      const double size = std::abs(number_at<Number>(expected, at));
      if (std::isfinite(size) && size > 0) sizes.push_back(size);
    }
    std::ranges::sort(sizes);
    if (sizes.empty()) return;
    usual_ = sizes[sizes.size() / 2];
    is_plausible_ = sizes[3 * sizes.size() / 4] / sizes[sizes.size() / 4] < widest_spread;
  }

  bool is_near(const std::string& actual, std::size_t first) const {
    for (std::size_t at = first; at < first + unit; at += sizeof(Number)) {
      const double wanted = number_at<Number>(expected_, at);
      const double got = number_at<Number>(actual, at);
      if (std::isnan(wanted) || wanted == got) continue;
      if (!(std::abs(wanted - got) <= far_off * std::max(std::abs(wanted), usual_))) return false;
    }
    return is_plausible_;
  }

 private:
  const std::string& expected_;
  double usual_ = 0;
  bool is_plausible_ = true;
};

/// As pixels are that were rounded another way.
bool are_near_as_bytes(const std::string& expected, const std::string& actual, std::size_t first) {
  for (std::size_t at = first; at < first + unit; ++at) {
    if (std::abs(number_at<std::uint8_t>(expected, at) - number_at<std::uint8_t>(actual, at)) > 1)
      return false;
  }
  return true;
}

Likeness compare_array(const std::string& expected, const std::string& actual) {
  if (expected == actual) return {Kind::agrees};
  const auto size = static_cast<double>(expected.size());
  if (expected.size() < least_array ||
      static_cast<double>(actual.size()) > size * (1 + most_padding))
    return {};

  const Reading<float> floats(expected);
  const Reading<double> doubles(expected);
  std::optional<std::uint64_t> first_far;
  double telling = 0;
  double same = 0;
  double far = 0;
  for (std::size_t at = 0; at + unit <= std::min(expected.size(), actual.size()); at += unit) {
    const auto wanted = number_at<std::uint64_t>(expected, at);
    const bool is_same = wanted == number_at<std::uint64_t>(actual, at);
    telling += wanted != 0 ? 1 : 0;
    same += wanted != 0 && is_same ? 1 : 0;
    if (is_same || floats.is_near(actual, at) || doubles.is_near(actual, at) ||
        are_near_as_bytes(expected, actual, at)) {
      continue;
    }
    if (!first_far) first_far = at;
    ++far;
  }
  if (!first_far && actual.size() >= expected.size()) return {Kind::agrees};
  if (same == 0 || same < least_same_share * telling) return {};
  return first_far ? Likeness{Kind::differs, *first_far, far * unit / size}
                   : Likeness{Kind::stops_short, actual.size()};
}

std::size_t input_size(const PassValues& values) {
  std::size_t size = 0;
  for (const std::string& array : values.inputs) size += array.size();
  return size;
}

}  // namespace

PassValues values_of(const Trace& trace, const Flows& flows, const ledger::Reader& ledger,
                     const Attempt& attempt) {
  const Arrays arrays = arrays_of(trace, flows, ledger, attempt);
  const auto read_all = [&](const std::vector<Array>& all, ledger::Part part,
                            std::vector<std::string>& into) {
    for (const Array& array : all) {
      std::optional<std::string> bytes = read_array(array, part, read_from(ledger));
      if (!bytes) return false;
      into.push_back(std::move(*bytes));
    }
    return true;
  };
  PassValues values;
  if (!read_all(arrays.up, ledger::Part::read, values.inputs) ||
      !read_all(arrays.down, ledger::Part::written, values.results)) {
    return {};
  }
  std::ranges::stable_sort(values.results, std::greater(), &std::string::size);
  return values;
}

bool is_elementwise(const PassValues& values) {
  if (values.results.empty()) return false;
  const auto input = static_cast<double>(input_size(values));
  const std::size_t result = values.results.front().size();
  return result >= least_array && static_cast<double>(result) >= least_result_share * input;
}

bool has_inputs_of(const PassValues& values, const PassValues& other) {
  return !values.inputs.empty() && std::ranges::all_of(values.inputs, [&](const std::string& own) {
    return std::ranges::any_of(other.inputs,
                               [&](const std::string& one) { return one.starts_with(own); });
  });
}

bool is_a_slip(const Likeness& flaw, const PassValues& values, const PassValues& wanted) {
  return flaw.is_flawed() &&
         (flaw.far_share < few_results || input_size(values) < input_size(wanted));
}

Likeness compare_results(const std::string& expected, const std::vector<std::string>& actual) {
  Likeness closest;
  for (const std::string& array : actual) {
    const Likeness likeness = compare_array(expected, array);
    if (likeness.kind == Kind::agrees) return likeness;
    if (closest.kind == Kind::unrelated) closest = likeness;
  }
  return closest;
}

}  // namespace overlab::cases
