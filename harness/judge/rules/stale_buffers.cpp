// Memory that is used after it was freed, where the device need not fault: a pool keeps its pages,
// and a graph's old address may belong to a new buffer.
#include <fmt/core.h>

#include <algorithm>

#include "judge/rules/by_line.h"
#include "judge/rules/rules.h"
#include "model/calls.h"
#include "model/range_map.h"

namespace overlab::analysis {
namespace {

/// What has become of some bytes.
struct Life {
  Id allocated = none;  ///< calls
  Id freed = none;

  bool is_free() const { return freed != none && freed > allocated; }
};

class StaleBuffers {
 public:
  StaleBuffers(const Trace& trace, Findings& findings)
      : trace_(trace), findings_(findings), found_(trace, findings) {}

  void find() && {
    for (id_ = 0; id_ < trace_.calls.size(); ++id_) {
      const Call& call = trace_.calls[id_];
      if (call.outcome != Outcome::ok || is_in_control_round()) continue;
      if (call.kind == CallKind::other && call.site != none) last_at_[call.site] = id_;
      if (!call.captured) follow(call);
    }
    std::move(found_).report();
  }

 private:
  /// Such a round has buffers of its own, whose allocation is not in the trace.
  bool is_in_control_round() const {
    return trace_.lab && std::ranges::any_of(trace_.lab->phases, [&](const Phase& phase) {
             return phase.kind == PhaseKind::control && phase.first_call <= id_ &&
                    id_ < phase.end_call;
           });
  }

  void follow(const Call& call) {
    const ByteRange bytes{call.address, call.address + call.size};
    if (call.kind == CallKind::allocate || call.kind == CallKind::allocate_async) {
      lives_.visit(bytes, [&](ByteRange, Life& life) { life.allocated = id_; });
    } else if (call.kind == CallKind::release || call.kind == CallKind::release_async) {
      free(call, bytes);
    } else if (call.kind == CallKind::other && model::is_named(trace_, call, "SetParams")) {
      updated_ = id_;
    }
    for (Id index = 0; any_freed_ && index < call.operation_count; ++index) {
      const Operation& operation = trace_.operations[call.first_operation + index];
      for (const Access& access : operation.accesses) check(call, operation, access);
    }
  }

  void free(const Call& call, ByteRange bytes) {
    const Id allocated = lives_.at(bytes.begin).second.allocated;
    // A graph's own memory is there again at each launch.
    if (allocated == none || model::is_named(trace_, call, "Unregister")) return;
    // Another thread's allocation, under way meanwhile, may have been given these very bytes.
    const Id returned = trace_.calls[allocated].returned_before;
    if (returned != none && returned > id_) return;
    lives_.assign(bytes, {allocated, id_});
    any_freed_ = true;
  }

  void check(const Call& call, const Operation& operation, const Access& access) {
    const Life& life = lives_.at(access.address).second;
    if (life.freed == none || operation.faults) return;
    const Call& release = trace_.calls[life.freed];
    if (call.kind != CallKind::graph_launch) {
      if (life.is_free() && release.kind == CallKind::release_async)
        report(operation, release, false);
      return;
    }
    // A pointer that a kernel finds in memory can have been brought up to date.
    const bool is_argument = operation.kind != OperationKind::kernel || access.element > 0;
    const Id put_in = operation.site == none ? none : last_at_[operation.site];
    const bool was_freed = life.is_free() && access.memory == release.memory;
    if (is_argument && (was_freed || std::max(put_in, updated_) < life.freed))
      report(operation, release, true);
  }

  void report(const Operation& operation, const Call& release, bool in_graph) {
    found_.note(id_, Code::unfinished_work, Severity::error, [&](Finding& finding) {
      const std::string work = describe(trace_, operation);
      const std::string freed = findings_.where(release.site);
      if (in_graph) {
        finding.message = fmt::format(
            "this graph's {} still has the address of a buffer that was freed at {}", work, freed);
        finding.related.push_back(findings_.related(operation.site, "put in the graph here"));
      } else {
        finding.message = fmt::format("this {} uses memory that was freed at {}", work, freed);
      }
      finding.help = help_for_freed_memory(trace_.calls[id_]);
      finding.related.push_back(findings_.related(release.site, "freed here"));
    });
  }

  const Trace& trace_;
  const Findings& findings_;
  ByLine found_;
  model::RangeMap<Life> lives_;
  /// By site: the last call there that can have put work in a graph.
  std::vector<Id> last_at_ = std::vector<Id>(trace_.sites.size(), none);
  Id updated_ = 0;  ///< the last call that changed a node of any graph
  bool any_freed_ = false;
  Id id_ = 0;
};

}  // namespace

const char* help_for_freed_memory(const Call& use) {
  if (use.kind != CallKind::graph_launch)
    return "free it after its last use, on the stream that uses it";
  return "a graph keeps the pointers that it was made with: keep the buffer, or capture again and "
         "call cudaGraphExecUpdate";
}

void find_stale_buffers(const Inquiry& inquiry, Findings& findings) {
  if (inquiry.trace.has_addresses) StaleBuffers(inquiry.trace, findings).find();
}

}  // namespace overlab::analysis
