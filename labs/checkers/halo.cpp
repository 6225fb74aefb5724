// halo N CHUNK: N floats must come down, each the mean of the seven around it that went up.
#include <optional>

#include "checker.h"
#include "stencil.h"

namespace {

using checker::Array;
using checker::Place;
using checker::wrong;

constexpr std::size_t radius = 3;
constexpr const char* border_help =
    "\nhelp: a chunk's kernel must read three inputs of each neighbour, and they must have gone up "
    "before it starts";

std::size_t n = 0;
std::size_t chunk = 0;

struct Smoothing {
  Array<float> in, out;
  Place misfit;

  std::size_t size() const { return std::min({in.size, out.size, n}); }

  /// The results at the array's two ends may follow any rule.
  std::size_t end() const { return std::max(size(), 2 * radius) - radius; }

  checker::Mean mean_at(Place place) const {
    checker::Mean mean;
    for (std::size_t at = 0; at <= 2 * radius; ++at) {
      mean.add(in[place.index + place.shift + at - radius]);
    }
    return mean;
  }

  void find_misfit() {
    misfit = checker::first_misfit(radius, end(), in.size - size(), 4, [&](Place place) {
      return mean_at(place).is(out[place.index]);
    });
  }

  bool is_right() const {
    return misfit.index == end() && in.size >= n && checker::is_whole(out.size, n, chunk);
  }
};

[[noreturn]] void explain(const Smoothing& tried) {
  const std::size_t index = tried.misfit.index;
  if (index < tried.end()) {
    const std::size_t within = index % chunk;
    const char* where = "in";
    if (within < radius) where = "at the start of";
    if (within + radius >= chunk) where = "at the end of";
    const char* help = within < radius || within + radius >= chunk ? border_help : "";
    if (std::isnan(tried.out[index])) {
      wrong(
          "result %zu, %s chunk %zu, is never computed, or made from bytes that have not gone up%s",
          index, where, index / chunk, help);
    }
    wrong("result %zu, %s chunk %zu, is %g, but the mean of the inputs from %zu to %zu is %g%s",
          index, where, index / chunk, tried.out[index], index - radius, index + radius,
          tried.mean_at(tried.misfit).value(), help);
  }
  checker::require_all(tried.out.size, n, "results", "come down");
  checker::require_all(tried.in.size, n, "inputs", "go up");
  wrong("%zu results come down, and N is %zu%s", tried.out.size, n, checker::size_help);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return checker::usage("N CHUNK");
  n = std::strtoull(argv[1], nullptr, 10);
  chunk = std::strtoull(argv[2], nullptr, 10);
  if (n == 0 || chunk == 0) return checker::usage("N CHUNK");

  const auto merit = [](const Smoothing& one) { return std::pair(one.misfit.index, one.size()); };
  const std::vector<Array<float>> inputs = checker::arrays_and_their_join<float>("up");
  std::optional<Smoothing> closest;
  for (const Array<float>& out : checker::arrays_and_their_join<float>("down")) {
    for (const Array<float>& in : inputs) {
      Smoothing tried{in, out, {}};
      tried.find_misfit();
      if (tried.is_right()) return 0;
      if (!closest || merit(tried) > merit(*closest)) closest = tried;
    }
  }
  if (!closest) wrong("what comes down is not made from an array that went up");
  explain(*closest);
}
