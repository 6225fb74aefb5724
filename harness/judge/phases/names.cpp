#include "judge/phases/names.h"

#include <fmt/core.h>

namespace overlab::analysis {
namespace {

/// The frames of a call's site from `main` inwards; none if they have no lines.
std::vector<const Frame*> stack_of(const Trace& trace, Id call) {
  std::vector<const Frame*> stack;
  const Id site = call == none ? none : trace.calls[call].site;
  if (trace.frame(site) == nullptr) return stack;
  for (const Frame& frame : trace.sites[site].frames) stack.push_back(&frame);
  std::ranges::reverse(stack);
  return stack;
}

/// How many outer frames all the work has in common. Their lines tell no phase from another.
std::size_t shared_depth(const Trace& trace, const std::deque<Go>& goes) {
  const auto same_line = [](const Frame* one, const Frame* other) {
    return one->line == other->line;
  };
  std::vector<const Frame*> shared = stack_of(trace, goes.back().first_work);
  for (const Go& go : goes) {
    for (const Id call : {go.first_work, go.last_work}) {
      shared.erase(std::ranges::mismatch(shared, stack_of(trace, call), same_line).in1,
                   shared.end());
    }
  }
  return shared.size();
}

/// "lines 12-20", "line 31" where both calls come from one call of a function, or nothing.
std::string lines_between(const Trace& trace, Id first_call, Id last_call, std::size_t depth) {
  const std::vector<const Frame*> first_stack = stack_of(trace, first_call);
  const std::vector<const Frame*> last_stack = stack_of(trace, last_call);
  if (first_stack.empty() || last_stack.empty()) return "";
  depth = std::min({depth, first_stack.size() - 1, last_stack.size() - 1});
  const Frame& first = *first_stack[depth];
  const Frame& last = *last_stack[depth];
  if (first.file != last.file || first.line >= last.line) return fmt::format("line {}", first.line);
  return fmt::format("lines {}-{}", first.line, last.line);
}

/// By phase: the shortest range that holds all of its kernels and copies, and none of another's.
std::vector<const NamedRange*> ranges_of(const Trace& trace, const std::deque<Go>& goes) {
  std::vector<const NamedRange*> ranges(goes.size());
  for (const NamedRange& range : trace.ranges) {
    auto go = std::ranges::lower_bound(goes, range.first_call, {}, &Go::first_work);
    // A range may begin with its own warm-up.
    if (goes.end() - go > 1 && go->is_warm_up && go[1].last_work < range.end_call) ++go;
    if (go == goes.end() || go->last_work >= range.end_call) continue;
    if (go + 1 != goes.end() && go[1].first_work < range.end_call) continue;
    const NamedRange*& best = ranges[go - goes.begin()];
    if (best == nullptr || range.end_call - range.first_call < best->end_call - best->first_call) {
      best = &range;
    }
  }
  return ranges;
}

}  // namespace

void name_phases(const Trace& trace, const Timers& timers, std::vector<ProgramPhase>& phases,
                 const std::deque<Go>& goes) {
  const std::vector<const NamedRange*> ranges = ranges_of(trace, goes);
  const std::size_t depth = shared_depth(trace, goes);
  for (std::size_t at = 0; at < phases.size(); ++at) {
    std::string& name = phases[at].name;
    const Go& go = goes[at];
    if (ranges[at] != nullptr) name = ranges[at]->name;
    if (name.empty() && go.first_work != none) {
      const Timers::Timer timer =
          timers.longest_from(at == 0 ? 0 : goes[at - 1].last_work, go.first_work);
      const bool is_timed = timer.stop != none && timer.stop > go.last_work &&
                            (at + 1 == goes.size() || timer.stop < goes[at + 1].first_work);
      name = is_timed ? lines_between(trace, timer.start, timer.stop, depth)
                      : lines_between(trace, go.first_work, go.last_work, depth);
      if (is_timed && !name.empty()) name.insert(0, "timed at ");
    }
    if (name.empty()) name = fmt::format("phase {}", at + 1);
  }
}

}  // namespace overlab::analysis
