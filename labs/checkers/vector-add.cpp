// vector-add N SEGMENT: N sums of two vectors must come down, as floats or as doubles.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "checker.h"

namespace {

using checker::Array;
using checker::wrong;

std::size_t n = 0;
std::size_t segment = 0;

bool is_whole(std::size_t size) { return checker::is_whole(size, n, segment); }

/// One of `ways` vectors that take turns in an array, `block` elements at a time.
template <class T>
struct Vector {
  Array<T> array;
  std::size_t ways = 1;
  std::size_t way = 0;
  std::size_t block = 1;

  std::size_t size() const { return array.size / ways; }

  T operator[](std::size_t index) const {
    if (ways == 1) return array[index];
    const std::size_t first = index / block * block;
    return array[first * ways + way * std::min(block, size() - first) + index - first];
  }

  /// Two whole arrays, or two parts of one. Halves of two longer arrays are another size's.
  bool pairs_with(const Vector& other) const {
    if (array.data != other.array.data) return ways == 1 && other.ways == 1;
    return ways == other.ways && block == other.block && way != other.way;
  }
};

/// Each array by itself, and as vectors that lie end to end, alternate by segment, or are the
/// members of a struct.
template <class T>
std::vector<Vector<T>> vectors_in(const char* direction) {
  std::vector<Vector<T>> vectors;
  for (const Array<T>& array : checker::arrays<T>(direction)) {
    vectors.push_back({array});
    for (std::size_t ways = 2; ways <= 4; ++ways) {
      if (array.size % ways != 0 || !is_whole(array.size / ways)) continue;
      for (const std::size_t block : {array.size / ways, segment, std::size_t{1}}) {
        for (std::size_t way = 0; way < ways; ++way) vectors.push_back({array, ways, way, block});
      }
    }
  }
  return vectors;
}

template <class T>
struct Sum {
  Vector<T> a, b, c;

  std::size_t size() const { return std::min({a.size(), b.size(), c.size(), n}); }

  bool is_right(std::size_t index) const {
    const T wanted = a[index] + b[index];
    const T got = c[index];
    if constexpr (std::is_integral_v<T>) {
      return got == wanted;
    } else {
      return got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
             std::abs(got - wanted) <= 1e-6 * (std::abs(a[index]) + std::abs(b[index]));
    }
  }

  std::size_t first_wrong() const {
    std::size_t index = 0;
    while (index < size() && is_right(index)) ++index;
    return index;
  }

  /// Of every `step`th.
  std::size_t count_right(std::size_t step) const {
    std::size_t count = 0;
    for (std::size_t index = 0; index < size(); index += step) count += is_right(index) ? 1 : 0;
    return count;
  }

  bool has_whole_vectors() const {
    return is_whole(a.size()) && is_whole(b.size()) && is_whole(c.size());
  }
};

/// Every way to take one vector that came down as the sum of two that went up.
template <class T>
std::vector<Sum<T>> possible_sums() {
  const std::vector<Vector<T>> inputs = vectors_in<T>("up");
  std::vector<Sum<T>> sums;
  for (const Vector<T>& c : vectors_in<T>("down")) {
    for (std::size_t a = 0; a < inputs.size(); ++a) {
      for (std::size_t b = a + 1; b < inputs.size(); ++b) {
        if (inputs[a].pairs_with(inputs[b])) sums.push_back({inputs[a], inputs[b], c});
      }
    }
  }
  return sums;
}

/// The sums may be in several arrays, as when each stream has buffers of its own.
template <class T>
bool has_right_sums() {
  std::vector<const T*> used;
  const auto is_unused = [&](const Vector<T>& vector) {
    return vector.ways == 1 && std::count(used.begin(), used.end(), vector.array.data) == 0;
  };
  std::size_t in_parts = 0;
  for (const Sum<T>& sum : possible_sums<T>()) {
    if (sum.first_wrong() < sum.size()) continue;
    if (sum.has_whole_vectors()) return true;
    if (is_unused(sum.a) && is_unused(sum.b) && is_unused(sum.c) && sum.a.size() == sum.c.size() &&
        sum.b.size() == sum.c.size()) {
      used.insert(used.end(), {sum.a.array.data, sum.b.array.data, sum.c.array.data});
      in_parts += sum.c.size();
    }
  }
  return is_whole(in_parts);
}

/// The one that was most likely meant, and how sure that is.
template <class T>
std::pair<std::optional<Sum<T>>, double> closest_sum() {
  std::pair<std::optional<Sum<T>>, double> best;
  for (const Sum<T>& sum : possible_sums<T>()) {
    const std::size_t step = sum.size() / 1000 + 1;
    const bool is_plain = sum.a.ways + sum.b.ways + sum.c.ways == 3;
    const double merit = static_cast<double>(sum.count_right(step) * step) / n +
                         (sum.has_whole_vectors() ? 0.02 : 0) + (is_plain ? 0.01 : 0);
    if (!best.first || merit > best.second) best = {sum, merit};
  }
  return best;
}

template <class T>
[[noreturn]] void explain(const Sum<T>& sum) {
  if (const std::size_t index = sum.first_wrong(); index < sum.size()) {
    const std::size_t count = n - sum.count_right(1);
    const double a = sum.a[index];
    const double b = sum.b[index];
    if (std::isnan(sum.c[index])) {
      wrong("%zu of the %zu sums are wrong: element %zu, in segment %zu, is never computed", count,
            n, index, index / segment);
    }
    wrong("%zu of the %zu sums are wrong: element %zu, in segment %zu, is %g, but %g + %g is %g",
          count, n, index, index / segment, static_cast<double>(sum.c[index]), a, b, a + b);
  }
  checker::require_all(sum.c.size(), n, "sums", "come down");
  checker::require_all(std::min(sum.a.size(), sum.b.size()), n, "elements of a vector", "go up");
  wrong("the program adds %zu elements, and N is %zu%s",
        std::max({sum.a.size(), sum.b.size(), sum.c.size()}), n, checker::size_help);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return checker::usage("N SEGMENT");
  n = std::strtoull(argv[1], nullptr, 10);
  segment = std::strtoull(argv[2], nullptr, 10);
  if (n == 0 || segment == 0) return checker::usage("N SEGMENT");
  if (has_right_sums<float>() || has_right_sums<double>()) return 0;
  const auto [floats, float_merit] = closest_sum<float>();
  const auto [doubles, double_merit] = closest_sum<double>();
  if (!floats) wrong("what comes down is not made from two vectors that went up");
  const double integer_merit =
      std::max(closest_sum<std::uint32_t>().second, closest_sum<std::uint64_t>().second);
  if (integer_merit > std::max(float_merit, double_merit) + 0.1) {
    wrong("the program adds integers\nhelp: make the vectors of floats or doubles");
  }
  if (doubles && double_merit > float_merit) explain(*doubles);
  explain(*floats);
}
