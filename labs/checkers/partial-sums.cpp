// partial-sums N CHUNK: the squares of N floats must come down, and beside them their total, or
// partial sums that add up to it.
#include <cmath>
#include <optional>
#include <tuple>

#include "checker.h"

namespace {

using checker::Array;
using checker::wrong;

/// Up to so many arrays of sums are tried in every combination.
constexpr std::size_t most_combined = 8;
constexpr double tolerance = 1e-4;

std::size_t n = 0;
std::size_t chunk = 0;

struct Squares {
  Array<float> in, out;
  std::size_t out_index = 0;  ///< among the arrays that came down
  std::size_t right = 0;      ///< how many are, before the first that is not

  std::size_t size() const { return std::min({in.size, out.size, n}); }
  double wanted(std::size_t index) const { return static_cast<double>(in[index]) * in[index]; }
};

/// Of the pairs of arrays that are too large to be sums, the one that gets furthest.
std::optional<Squares> find_squares() {
  const std::vector<Array<float>> outputs = checker::arrays<float>("down");
  const auto merit = [](const Squares& one) {
    return std::tuple(one.size() * 8 > n, one.right, one.size());
  };
  std::optional<Squares> best;
  for (const Array<float>& in : checker::arrays_and_their_join<float>("up")) {
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      Squares tried{in, outputs[index], index};
      const auto is_right = [&](std::size_t at) {
        return std::abs(tried.out[at] - tried.wanted(at)) <= 1e-6 * tried.wanted(at) + 1e-37;
      };
      while (tried.right < tried.size() && is_right(tried.right)) ++tried.right;
      if (!best || merit(tried) > merit(*best)) best = tried;
    }
  }
  return best;
}

void check_squares(const Squares& squares) {
  if (const std::size_t index = squares.right; index < squares.size()) {
    if (std::isnan(squares.out[index])) {
      wrong("square %zu, in chunk %zu, is never computed", index, index / chunk);
    }
    wrong("square %zu, in chunk %zu, is %g, but %g squared is %g", index, index / chunk,
          squares.out[index], squares.in[index], squares.wanted(index));
  }
  checker::require_all(squares.out.size, n, "squares", "come down");
  checker::require_all(squares.in.size, n, "inputs", "go up");
  if (!checker::is_whole(squares.out.size, n, chunk)) {
    wrong("%zu squares come down, and N is %zu%s", squares.out.size, n, checker::size_help);
  }
}

/// What some of the sums that came down add up to.
struct Total {
  double value = 0;
  std::size_t parts = 0;
  std::size_t unset = 0;

  /// A place that nothing has written may be padding, so it adds nothing.
  void add(double part) {
    ++(std::isnan(part) ? unset : parts);
    if (!std::isnan(part)) value += part;
  }

  Total plus(const Total& other) const {
    return {value + other.value, parts + other.parts, unset + other.unset};
  }
};

/// All the sums together first; then each combination of their arrays, and an array's first or last
/// element, since a total may come down beside its parts, or again and again as it grows.
template <class T>
std::vector<Total> totals_beside(const Squares& squares) {
  const std::vector<Array<T>> arrays = checker::arrays<T>("down");
  std::vector<Total> each;
  std::vector<Total> totals(1);
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const Array<T>& array = arrays[index];
    const bool is_too_many = array.size > std::max<std::size_t>(n / 8, 16384);
    if (index == squares.out_index || array.size == 0 || is_too_many) continue;
    Total& total = each.emplace_back();
    for (std::size_t at = 0; at < array.size; ++at) total.add(array[at]);
    totals[0] = totals[0].plus(total);
    totals.push_back({array[0], 1});
    totals.push_back({array[array.size - 1], 1});
  }
  std::vector<Total> combinations(1);
  for (std::size_t index = 0; index < std::min(each.size(), most_combined); ++index) {
    for (std::size_t at = combinations.size(); at-- > 0;) {
      combinations.push_back(combinations[at].plus(each[index]));
    }
  }
  totals.insert(totals.end(), combinations.begin() + 1, combinations.end());
  return totals;
}

[[noreturn]] void explain(const Total& total, double wanted) {
  if (total.parts + total.unset == 0) {
    wrong(
        "the squares are right, but neither their total nor partial sums of it come down\n"
        "help: add the squares up on the device, and download the sums");
  }
  const bool is_rounded = std::abs(total.value - wanted) < 0.02 * wanted && total.unset == 0;
  const char* help =
      is_rounded
          ? "count each square once, and keep large sums in a double: a float that has grown large "
            "rounds away much of what is added to it"
          : "start every sum at 0, add each square to exactly one, and bring all of them down";
  if (total.parts == 0 || (total.unset > 0 && total.value < wanted)) {
    wrong("the squares are right, but a sum that comes down was never set to 0\nhelp: %s", help);
  }
  if (total.parts == 1) {
    wrong("the total is %.9g, but the squares add up to %.9g\nhelp: %s", total.value, wanted, help);
  }
  wrong("the %zu partial sums that come down add up to %.9g, but the squares to %.9g\nhelp: %s",
        total.parts, total.value, wanted, help);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return checker::usage("N CHUNK");
  n = std::strtoull(argv[1], nullptr, 10);
  chunk = std::strtoull(argv[2], nullptr, 10);
  if (n == 0 || chunk == 0) return checker::usage("N CHUNK");
  const std::optional<Squares> squares = find_squares();
  if (!squares) wrong("what comes down is not made from an array that went up");
  check_squares(*squares);

  double wanted = 0;
  for (std::size_t index = 0; index < n; ++index) wanted += squares->wanted(index);
  const std::vector<Total> doubles = totals_beside<double>(*squares);
  const std::vector<Total> floats = totals_beside<float>(*squares);
  for (const std::vector<Total>* totals : {&doubles, &floats}) {
    for (const Total& total : *totals) {
      if (total.parts > 0 && std::abs(total.value - wanted) <= tolerance * wanted) return 0;
    }
  }
  // Floats that are taken for doubles, or the other way round, are far off.
  const auto is_near = [&](const Total& total) {
    return total.value > wanted / 1000 && total.value < wanted * 1000;
  };
  const bool has_doubles = doubles[0].parts + doubles[0].unset > 0;
  const bool are_floats = !is_near(doubles[0]) && (is_near(floats[0]) || !has_doubles);
  explain(are_floats ? floats[0] : doubles[0], wanted);
}
