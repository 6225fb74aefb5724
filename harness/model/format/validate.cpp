#include <fmt/core.h>

#include <span>

#include "base/error.h"
#include "model/format/file.h"

namespace overlab {
namespace {

// Bounds under which sums of times and addresses cannot overflow.
constexpr Nanos longest = Nanos{1} << 52;
constexpr Nanos longest_nominal = Nanos{1} << 36;
constexpr std::uint64_t highest_address = std::uint64_t{1} << 63;
constexpr std::uint64_t largest_size = std::uint64_t{1} << 52;
constexpr Id most_devices = 1024;

class Validator {
 public:
  Validator(const Trace& trace, std::string_view origin) : trace_(trace), origin_(origin) {}

  void check_rows(std::string_view table, const auto& rows, std::size_t from) {
    table_ = table;
    for (row_ = from; row_ < rows.size(); ++row_) check(rows[row_]);
  }

 private:
  void require(bool holds, std::string_view what) const {
    if (holds) return;
    throw InputError(
        fmt::format("{} is damaged: {} {} has an impossible {}", origin_, table_, row_, what));
  }

  static bool absent_or_in(Id id, const auto& table) { return id == none || id < table.size(); }
  static bool sane(Nanos start, Nanos end) {
    return -longest < start && start <= end && end < longest;
  }
  static bool sane(std::uint64_t address, std::uint64_t size) {
    return address < highest_address && size < largest_size;
  }

  void check(const Stream& stream) const { require(stream.device < most_devices, "device"); }

  void check(const Call& call) const {
    require(absent_or_in(call.name, trace_.names) && absent_or_in(call.error, trace_.names),
            "name");
    require(absent_or_in(call.site, trace_.sites), "site");
    require(absent_or_in(call.stream, trace_.streams), "stream");
    require(absent_or_in(call.then_awaited, trace_.operations), "operation");
    require(call.device < most_devices, "device");
    require(sane(call.start, call.end), "time");
    require(sane(call.address, call.size), "address");
    const std::size_t end = std::size_t{call.first_operation} + call.operation_count;
    require(call.operation_count == 0 || end <= trace_.operations.size(), "operation");
    for (std::size_t id = call.first_operation; id < end; ++id) {
      require(trace_.operations[id].call == row_, "operation");
    }
  }

  void check(const Operation& operation) const {
    require(absent_or_in(operation.name, trace_.names), "name");
    require(absent_or_in(operation.site, trace_.sites), "site");
    require(absent_or_in(operation.stream, trace_.streams), "stream");
    require(absent_or_in(operation.call, trace_.calls), "call");
    require(operation.device < most_devices, "device");
    require(sane(operation.start, operation.end), "time");
    require(0 <= operation.nominal && operation.nominal < longest_nominal, "duration");
    require(operation.amount < largest_size, "size");
    Id first = 0;
    if (operation.call != none) {
      const Call& call = trace_.calls[operation.call];
      first = call.first_operation;
      require(first <= row_ && row_ - first < call.operation_count, "call");
    }
    for (const Id earlier : operation.after) require(first <= earlier && earlier < row_, "order");
    for (const Access& access : operation.accesses) {
      require(sane(access.address, access.size), "address");
      require(access.rows > 0 && access.pitch < largest_size / access.rows, "pitch");
      const bool covers_rows = access.mask.words().size() == (std::uint64_t{access.rows} + 63) / 64;
      require(access.mask.empty() || (covers_rows && access.pitch >= access.size), "mask");
    }
  }

  void check(const KernelFault& fault) const {
    for (const Id site : {fault.site, fault.launch_site, fault.allocation_site}) {
      require(absent_or_in(site, trace_.sites), "site");
    }
  }

  void check(const NamedRange& range) const {
    require(range.first_call <= range.end_call && range.end_call <= trace_.calls.size(), "call");
  }

  void check(const Migration& migration) const {
    require(migration.device < most_devices, "device");
    require(migration.bytes < largest_size, "size");
    require(sane(migration.start, migration.end), "time");
  }

  void check(const CaseRun& run) const {
    require(!run.wrong || absent_or_in(run.wrong->site, trace_.sites), "site");
    for (const Pass& pass : run.passes) {
      const std::vector<Id>& ids = pass.operations;
      require(!ids.empty() && std::ranges::is_sorted(ids) && ids.back() < trace_.operations.size(),
              "pass");
      const Id first = trace_.operations[ids.front()].call;
      const Id last = trace_.operations[ids.back()].call;
      require(first <= last && last != none, "pass");
    }
  }

  void check(const LabJob& job) const {
    require(job.chunks > 0, "number of chunks");
    for (std::size_t index = 0; index < job.plan.size(); ++index) {
      const PlanStep& step = job.plan[index];
      require(step.device < most_devices && step.amount < largest_size, "step");
      require(0 <= step.nominal && step.nominal < longest_nominal, "duration");
      for (const Id earlier : step.after) require(earlier < index, "order");
    }
  }

  void check(const Phase& phase) const {
    require(phase.job < trace_.lab->jobs.size(), "job");
    require(phase.first_call <= phase.end_call && phase.end_call <= trace_.calls.size(), "call");
    require(sane(phase.start, phase.start) && sane(phase.end, phase.end), "time");
    require(absent_or_in(phase.delayed_site, trace_.sites), "site");
    for (const LabBuffer& buffer : phase.buffers) {
      require(sane(buffer.address, buffer.size), "address");
    }
  }

  void check(const Probe& probe) const {
    require(!probe.stops_working || absent_or_in(probe.stops_working->site, trace_.sites), "site");
    for (const Probe::Lapse& lapse : probe.lapses) {
      require(absent_or_in(lapse.site, trace_.sites), "site");
    }
  }

  const Trace& trace_;
  std::string_view origin_;
  std::string_view table_;
  std::size_t row_ = 0;
};

}  // namespace

void validate_trace(const Trace& trace, std::string_view origin, const TraceMark& from) {
  Validator validator(trace, origin);
  validator.check_rows("stream", trace.streams, from.streams);
  validator.check_rows("call", trace.calls, from.calls);
  validator.check_rows("operation", trace.operations, from.operations);
  if (trace.fault) validator.check_rows("fault", std::span(&*trace.fault, 1), 0);
  validator.check_rows("range", trace.ranges, 0);
  validator.check_rows("migration", trace.migrations, 0);
  if (trace.case_run) validator.check_rows("case", std::span(&*trace.case_run, 1), 0);
  for (const Trace& other : trace.other_cases) {
    if (!other.case_run) throw InputError("{} is damaged: one of its cases has no name", origin);
    validate_trace(other, origin);
  }
  if (!trace.lab) return;
  validator.check_rows("job", trace.lab->jobs, 0);
  validator.check_rows("phase", trace.lab->phases, 0);
  validator.check_rows("probe", trace.lab->probes, 0);
}

}  // namespace overlab
