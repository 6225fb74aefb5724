// managed-prefetch N SEGMENT: the square roots of N floats must come back.
#include <algorithm>
#include <cmath>

#include "checker.h"

using checker::Array;
using checker::wrong;

namespace {

std::size_t n = 0;

bool is_root(float x, float y) {
  const float wanted = std::sqrt(x);
  return std::isnan(wanted) ? std::isnan(y) : y == wanted || std::abs(y - wanted) <= 1e-5f * wanted;
}

/// One array that the kernels read, and one that they wrote.
struct Roots {
  Array<float> x, y;

  std::size_t size() const { return std::min({x.size, y.size, n}); }

  std::size_t count_right() const {
    std::size_t count = 0;
    for (std::size_t index = 0; index < size(); ++index) count += is_root(x[index], y[index]);
    return count;
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return checker::usage("N SEGMENT");
  n = std::strtoull(argv[1], nullptr, 10);
  const std::size_t segment = std::strtoull(argv[2], nullptr, 10);
  if (n == 0 || segment == 0) return checker::usage("N SEGMENT");

  // A program may keep its segments in several arrays, or pad one.
  const std::vector<Array<float>> inputs = checker::arrays<float>("up");
  std::vector<bool> is_used(inputs.size());
  Roots closest;
  std::size_t most = 0;
  std::size_t in_parts = 0;
  for (const Array<float>& y : checker::arrays<float>("down")) {
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const Roots roots{inputs[input], y};
      const std::size_t right = roots.count_right();
      if (right == n) return 0;
      if (right >= most) closest = roots;
      most = std::max(most, right);
      if (right < y.size || is_used[input]) continue;
      is_used[input] = true;
      in_parts += right;
      break;
    }
  }
  if (in_parts >= n) return 0;

  for (std::size_t index = 0; index < closest.size(); ++index) {
    const double x = closest.x[index];
    if (is_root(closest.x[index], closest.y[index])) continue;
    wrong(
        "%zu of the %zu roots are wrong: element %zu, in segment %zu, is %g, but the root of %g is "
        "%g",
        closest.size() - most, n, index, index / segment, static_cast<double>(closest.y[index]), x,
        std::sqrt(x));
  }
  wrong("only %zu of the %zu roots are computed", std::max(most, in_parts), n);
}
