// larger-than-memory WIDTH HEIGHT: an image of floats must come down in which each pixel is the
// mean of the nine around it that went up.
#include <optional>
#include <set>

#include "checker.h"
#include "stencil.h"

namespace {

using checker::Array;
using checker::Place;
using checker::wrong;

constexpr const char* tile_help =
    "\nhelp: upload each tile with the pixels around it, and download only its own, from where "
    "they lie in the slot";

std::size_t width = 0;
std::size_t height = 0;

struct Image {
  Array<float> pixels;
  std::size_t pitch = 0;
  std::size_t left = 0;  ///< columns of padding before the first

  /// The last row needs no padding after it.
  std::size_t rows() const { return (pixels.size + pitch - left - width) / pitch; }
  float at(std::size_t row, std::size_t x) const { return pixels[row * pitch + left + x]; }
};

/// Each array as plain rows, as rows with a border of one pixel, and as aligned rows.
std::vector<Image> images_in(const char* direction) {
  std::set<std::size_t> pitches;
  for (std::size_t unit = 1; unit <= 1024; unit *= 2) {
    pitches.insert((width + unit - 1) / unit * unit);
  }
  std::vector<Image> images;
  for (const Array<float>& array : checker::arrays_and_their_join<float>(direction)) {
    for (const std::size_t pitch : pitches) images.push_back({array, pitch});
    images.push_back({array, width + 2, 1});
  }
  return images;
}

struct Blur {
  Image in, out;
  Place misfit;

  std::size_t rows() const { return std::min({in.rows(), out.rows(), height}); }

  /// The pixels at the image's edges may follow any rule.
  std::size_t end() const { return std::max<std::size_t>(rows(), 2) - 1; }

  checker::Mean mean_at(Place row, std::size_t x) const {
    checker::Mean mean;
    for (std::size_t down = 0; down < 3; ++down) {
      for (std::size_t across = 0; across < 3; ++across) {
        mean.add(in.at(row.index + row.shift + down - 1, x + across - 1));
      }
    }
    return mean;
  }

  std::size_t first_wrong_in(Place row) const {
    std::size_t x = 1;
    while (x + 1 < width && mean_at(row, x).is(out.at(row.index, x))) ++x;
    return x;
  }

  void find_misfit() {
    misfit = checker::first_misfit(1, end(), in.rows() - rows(), 1,
                                   [&](Place row) { return first_wrong_in(row) + 1 >= width; });
  }

  bool is_right() const {
    return misfit.index == end() && in.rows() >= height && out.rows() >= height &&
           out.rows() - height < std::max<std::size_t>(height / 2, 1024);
  }
};

[[noreturn]] void explain(const Blur& tried) {
  const std::size_t y = tried.misfit.index;
  if (y < tried.end()) {
    const std::size_t x = tried.first_wrong_in(tried.misfit);
    if (std::isnan(tried.out.at(y, x))) {
      wrong("pixel %zu of row %zu is never computed, or made from bytes that have not gone up%s", x,
            y, tile_help);
    }
    wrong(
        "pixel %zu of row %zu is %g, but the mean of the nine around it, in rows %zu to %zu, is "
        "%g%s",
        x, y, tried.out.at(y, x), y - 1, y + 1, tried.mean_at(tried.misfit, x).value(), tile_help);
  }
  const std::size_t rows = tried.out.rows();
  checker::require_all(rows, height, "rows", "come down");
  checker::require_all(tried.in.rows(), height, "rows", "go up");
  wrong("%zu rows come down, and HEIGHT is %zu%s", rows, height, checker::size_help);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return checker::usage("WIDTH HEIGHT");
  width = std::strtoull(argv[1], nullptr, 10);
  height = std::strtoull(argv[2], nullptr, 10);
  if (width < 3 || height < 3) return checker::usage("WIDTH HEIGHT");

  const auto merit = [](const Blur& one) { return std::pair(one.misfit.index, one.rows()); };
  const std::vector<Image> inputs = images_in("up");
  std::optional<Blur> closest;
  for (const Image& out : images_in("down")) {
    for (const Image& in : inputs) {
      Blur tried{in, out, {}};
      tried.find_misfit();
      if (tried.is_right()) return 0;
      if (!closest || merit(tried) > merit(*closest)) closest = tried;
    }
  }
  if (!closest) wrong("what comes down is not made from an image that went up");
  explain(*closest);
}
