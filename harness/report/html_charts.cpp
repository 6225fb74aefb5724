#include <algorithm>
#include <cmath>

#include "report/html_parts.h"
#include "report/style.h"
#include "report/sweep.h"

namespace overlab::report {
namespace {

constexpr double plot_left = 76, plot_width = 450, plot_top = 14, plot_height = 160;

struct Dot {
  double x = 0;
  double ms = 0;
  std::string label;  ///< of x
  std::optional<std::size_t> phase;
};

struct Curve {
  std::string name;
  std::vector<Dot> dots;
};

/// Time against one quantity.
struct Chart {
  std::string title;
  std::string x_title;
  std::string caption;
  std::vector<Curve> curves;
  std::optional<double> ceiling_ms;  ///< slower dots are left out
};

struct Scale {
  /// From 0 to 1 between the ends.
  double share(double value) const {
    if (logarithmic) return std::log(value / low) / std::log(high / low);
    return (value - low) / (high - low);
  }

  double low = 0;
  double high = 1;
  bool logarithmic = false;
};

std::vector<double> time_ticks(double fastest, double slowest, bool logarithmic) {
  std::vector<double> ticks;
  if (logarithmic) {
    ticks.push_back(std::pow(10, std::floor(std::log10(fastest))));
    while (ticks.back() < slowest) ticks.push_back(10 * ticks.back());
    return ticks;
  }
  const double power = std::pow(10, std::floor(std::log10(slowest / 4)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) {
    if (4 * factor * power >= slowest) step = factor * power;
  }
  ticks.push_back(0);
  while (ticks.back() < slowest) ticks.push_back(step * ticks.size());
  return ticks;
}

class ChartWriter {
 public:
  explicit ChartWriter(const Chart& chart) : chart_(chart) {
    for (const Curve& curve : chart.curves) {
      dots_.insert(dots_.end(), curve.dots.begin(), curve.dots.end());
    }
    std::ranges::stable_sort(dots_, {}, &Dot::x);
    const double first = dots_.front().x;
    const double last = std::max(dots_.back().x, first + 1);
    across_ = {first, last, first > 0 && last >= 8 * first && !is_evenly_spaced()};
    const double fastest = std::ranges::min(dots_, {}, &Dot::ms).ms;
    double slowest = std::ranges::max(dots_, {}, &Dot::ms).ms;
    slowest = std::min(slowest, chart.ceiling_ms.value_or(slowest));
    const bool logarithmic = across_.logarithmic && slowest > 30 * fastest;
    ticks_ = time_ticks(fastest, slowest, logarithmic);
    up_ = {ticks_.front(), ticks_.back(), logarithmic};
  }

  Markup write() const {
    Markup svg = axes();
    Markup key;
    for (std::size_t number = 0; number < chart_.curves.size(); ++number) {
      const Curve& curve = chart_.curves[number];
      svg.add("<g class=series-{}>{}</g>", number, line(curve));
      if (!curve.name.empty()) key.add("<li class=series-{}><i></i>{}", number, curve.name);
    }
    return Markup().add(
        "<section class=chart><h2>{0}</h2><figure class=card><svg viewBox='0 0 560 220' "
        "role=group aria-label='{0}'>{1}</svg><ul class=legend>{2}</ul>"
        "<figcaption>{3}{4}</figcaption></figure></section>\n",
        chart_.title, svg, key, chart_.caption,
        up_.logarithmic ? " Both axes are logarithmic." : "");
  }

 private:
  double x(const Dot& dot) const { return plot_left + plot_width * across_.share(dot.x); }
  double y(double ms) const { return plot_top + plot_height * (1 - up_.share(ms)); }

  /// Whether the middle value lies nearer to the middle of an even scale than of a doubling one.
  bool is_evenly_spaced() const {
    const double middle = dots_[(dots_.size() - 1) / 2].x;
    const double first = dots_.front().x, last = dots_.back().x;
    return 2 * middle > (first + last) / 2 + std::sqrt(first * last);
  }

  Markup axes() const {
    constexpr double letter_width = 9;  // on a phone, where letters are largest
    Markup svg;
    for (const double ms : ticks_) {
      svg.add(
          "<path class=grid d='M{0} {1:.1f}h{2}'/><text x={3} y={1:.1f} dy=4 "
          "text-anchor=end>{4}</text>",
          plot_left, y(ms), plot_width, plot_left - 10, format_ms(ms));
    }
    double free_from = 0;
    for (const Dot& dot : dots_) {
      const double half = letter_width * (dot.label.size() + 1) / 2;
      if (x(dot) - half < free_from) continue;
      free_from = x(dot) + half;
      svg.add("<text x={:.1f} y={} text-anchor=middle>{}</text>", x(dot),
              plot_top + plot_height + 19, dot.label);
    }
    return svg.add("<text x={} y=214 text-anchor=middle>{}</text>", plot_left + plot_width / 2,
                   chart_.x_title);
  }

  Markup line(const Curve& curve) const {
    std::string points;
    Markup circles;
    for (const Dot& dot : curve.dots) {
      points += fmt::format("{:.1f},{:.1f} ", x(dot) - plot_left, y(dot.ms) - plot_top);
      if (dot.ms > up_.high) continue;
      circles.add("<circle cx={:.1f} cy={:.1f} r=3.5", x(dot), y(dot.ms));
      if (dot.phase) circles.add(" data-phase={}", *dot.phase);
      circles.add("><title>{} {}: {}</title></circle>", chart_.x_title, dot.label,
                  format_ms(dot.ms));
    }
    return Markup().add("<svg x={} y={} width={} height={}><polyline points='{}'/></svg>{}",
                        plot_left, plot_top, plot_width, plot_height + 1, points, circles);
  }

  const Chart& chart_;
  std::vector<Dot> dots_;  ///< of all curves, by x
  std::vector<double> ticks_;
  Scale across_;
  Scale up_;
};

}  // namespace

Markup chunk_curve_html(const Analysis& analysis) {
  const auto& times = analysis.chunk_curve;
  if (times.size() < 2) return {};
  const auto [best, best_ms] = std::ranges::min(times, {}, &std::pair<int, double>::second);
  if (!(best_ms > 0)) return {};
  Curve curve;
  for (const auto& [pieces, ms] : times) {
    curve.dots.push_back({static_cast<double>(pieces), ms, std::to_string(pieces)});
  }
  // Thousands of pieces take so long that, to scale, they would flatten the part that matters.
  const Chart chart{.title = "Predicted time against pieces",
                    .x_title = "pieces",
                    .caption = fmt::format("The model’s best is {} pieces, at a predicted {}.",
                                           best, format_ms(best_ms)),
                    .curves = {curve},
                    .ceiling_ms = 4 * best_ms};
  return ChartWriter(chart).write();
}

Markup sweep_html(const Subject& subject) {
  const std::optional<Sweep> sweep = find_sweep(subject);
  if (!sweep) return {};
  Chart chart{.title = sweep->title,
              .x_title = sweep->varied,
              .caption = "Each point is the device’s span in one phase. " + sweep->caption};
  for (const Sweep::Series& series : sweep->series) {
    Curve& curve = chart.curves.emplace_back(Curve{series.name});
    for (const auto& [value, ms, phase] : series.points) {
      curve.dots.push_back({static_cast<double>(value), ms, sweep->label(value), phase});
    }
  }
  return ChartWriter(chart).write();
}

}  // namespace overlab::report
