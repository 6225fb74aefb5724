// For checkers of a stencil, whose every result is a mean of the inputs around it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace checker {

/// The mean of some inputs, to which a result is held.
class Mean {
 public:
  void add(float input) {
    sum_ += input;
    size_ += std::abs(input);
    ++count_;
  }

  double value() const { return sum_ / count_; }
  bool is(float result) const { return std::abs(result - value()) <= 1e-5 * size_ / count_; }

 private:
  double sum_ = 0;
  double size_ = 0;
  int count_ = 0;
};

/// A result, and how much further on its inputs lie.
struct Place {
  std::size_t index = 0;
  std::size_t shift = 0;
};

/// The first result from `first` on that does not fit, or `end`. Pieces that go up through a
/// staging buffer each bring their own halo, so their inputs lie ever further on, by `most_shift`
/// in all. A new shift must hold for `run` results, so that chance does not pick it.
template <class Fits>
Place first_misfit(std::size_t first, std::size_t end, std::size_t most_shift, std::size_t run,
                   Fits fits) {
  const auto holds_from = [&](Place place) {
    const std::size_t last = std::min(place.index + run, end);
    while (place.index < last && fits(place)) ++place.index;
    return place.index == last;
  };
  for (Place place{first, 0}; place.index < end; ++place.index) {
    if (fits(place)) continue;
    Place moved{place.index, place.shift + 1};
    while (moved.shift <= most_shift && !holds_from(moved)) ++moved.shift;
    if (moved.shift > most_shift) return place;
    place = moved;
  }
  return {end, 0};
}

}  // namespace checker
