// usage: bench_scale [CASE...]
// Runs `overlab analyze` on made-up traces of 100,000 and 1,000,000 operations, and exits with 1
// if a target is missed. Times are CPU time, reading the file included, and the best of 3 runs.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "base/json.h"
#include "base/layout.h"
#include "model/format/file.h"
#include "support/samples/database.h"
#include "support/samples/pipeline.h"

namespace overlab {
namespace {

constexpr std::size_t small_chunks = 33'334;  // of three operations each
constexpr int runs = 3;
constexpr double most_seconds = 5;
constexpr double most_megabytes = 1000;
constexpr double most_growth = 12;

using Writer = std::function<void(const fs::path& file, std::size_t chunks)>;

Writer ours(samples::Mistake mistake, bool stages = false) {
  return [=](const fs::path& file, std::size_t chunks) {
    save_trace(samples::pipeline({chunks, mistake, stages}), file);
  };
}

/// The same job again and again, so that each chunk is a phase.
void write_repeats(const fs::path& file, std::size_t chunks) {
  Trace trace = samples::pipeline({chunks, samples::Mistake::sync_each_chunk});
  for (Id id = 3; id < trace.operations.size(); ++id) {
    trace.operations[id].accesses = trace.operations[id % 3].accesses;
  }
  save_trace(trace, file);
}

/// A chunk every 300 us, on eight streams in turn, with a wait after each download.
void write_nsight(const fs::path& file, std::size_t chunks) {
  samples::run_sql(file, fmt::format(R"(
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
    INSERT INTO StringIds VALUES (0, 'cudaMemcpyAsync_v3020'), (1, 'cudaLaunchKernel_v7000'),
      (2, 'cudaMemcpyAsync_v3020'), (3, 'cudaDeviceSynchronize_v3020'), (4, 'transform');
    CREATE TEMP VIEW steps AS
      WITH RECURSIVE ids(id) AS (SELECT 4 UNION ALL SELECT id + 1 FROM ids LIMIT 4 * {})
      SELECT id AS correlationId, id % 4 AS step, id / 4 * 300000 AS t, id / 4 % 8 AS streamId FROM ids;
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS
      SELECT correlationId, step AS nameId, t + step * 5000 AS start,
        t + iif(step = 3, 290000, step * 5000 + 4000) AS end FROM steps;
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS
      SELECT correlationId, streamId, 4 AS shortName, 4000 AS gridX, t + 85000 AS start,
        t + 205000 AS end FROM steps WHERE step = 1;
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS
      SELECT correlationId, streamId, 1 + step / 2 AS copyKind, 1 AS srcKind, 1 AS dstKind,
        4000000 AS bytes, t + 5000 + step * 100000 AS start, t + 85000 + step * 100000 AS end
      FROM steps WHERE step IN (0, 2);)",
                                     chunks));
}

void write_pytorch(const fs::path& file, std::size_t chunks) {
  const Trace trace = samples::pipeline({chunks, samples::Mistake::sync_each_chunk});
  json::Writer out;
  const auto event = [&](std::string_view category, std::string_view name, const auto& row, Id id) {
    constexpr Nanos since_1970 = 1'700'000'000'000'000;
    out.begin_object().field("ph", "X").field("cat", category).field("name", name);
    out.field("pid", 0).field("tid", 1).field("ts", since_1970 + row.start / microsecond);
    out.field("dur", (row.end - row.start) / microsecond).key("args").begin_object();
    out.field("correlation", id + 1).field("stream", row.stream).end_object().end_object();
  };
  out.begin_object().key("traceEvents").begin_array();
  for (Id id = 0; id < trace.calls.size(); ++id) {
    event("cuda_runtime", trace.name(trace.calls[id].name), trace.calls[id], id);
  }
  for (const Operation& operation : trace.operations) {
    const bool up = operation.kind == OperationKind::upload;
    const char* copy = up ? "Memcpy HtoD (Pinned -> Device)" : "Memcpy DtoH (Device -> Pinned)";
    const bool kernel = operation.kind == OperationKind::kernel;
    event(kernel ? "kernel" : "gpu_memcpy", kernel ? "transform" : copy, operation, operation.call);
  }
  write_file(file, out.end_array().end_object().str());
}

struct Usage {
  double seconds = 0;
  double megabytes = 0;
};

/// In a child, because a process's peak memory is handed down to the programs that it starts.
Usage in_child(const std::function<void()>& work) {
  std::fflush(stdout);
  const pid_t child = ::fork();
  if (child == 0) {
    work();
    ::_exit(0);
  }
  int status = 0;
  rusage usage{};
  if (::wait4(child, &status, 0, &usage) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) > 1) {
    throw MachineError(fmt::format("a child failed, with wait status {}", status));
  }
  const auto seconds = [](timeval time) { return time.tv_sec + time.tv_usec / 1e6; };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * 1024 / 1e6};
}

Usage measure(const Writer& write, std::size_t chunks) {
  const TempDir folder;
  const fs::path file = folder.path() / "trace";
  const fs::path report = folder.path() / "report.json";
  const fs::path program = layout::root() / "bin" / "overlab";
  in_child([&] { write(file, chunks); });
  std::vector<Usage> usages;
  for (int run = 0; run < runs; ++run) {
    usages.push_back(in_child([&] {
      ::dup2(::open(report.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
      ::execl(program.c_str(), "overlab", "analyze", file.c_str(), "--json", nullptr);
      ::_exit(127);
    }));
  }
  const json::Value document = json::Value::parse(read_file(report), "the report");
  std::uint64_t counted = 0;
  for (const json::Value& phase : document["phases"].items()) {
    counted += phase["kernels"].natural() + phase["copies"].natural();
  }
  if (counted != 3 * chunks) throw MachineError("the report does not count every operation");
  return std::ranges::min(usages, {}, &Usage::seconds);
}

int run(const std::vector<std::string>& wanted) {
  using samples::Mistake;
  const std::vector<std::pair<std::string, Writer>> cases = {
      {"pipeline", ours(Mistake::nothing)},
      {"events", ours(Mistake::nothing, true)},
      {"syncs", ours(Mistake::sync_each_chunk)},
      {"null-stream", ours(Mistake::null_stream_kernel)},
      {"races", ours(Mistake::one_buffer)},
      {"phases", write_repeats},
      {"nsight", write_nsight},
      {"pytorch", write_pytorch},
  };
  for (const std::string& name : wanted) {
    if (std::ranges::count(cases, name, &std::pair<std::string, Writer>::first) == 0) {
      throw InputError(fmt::format("there is no case '{}'", name));
    }
  }
  fmt::print("{:12}{:>10}{:>11}{:>8}{:>9}\n", "case", "100,000", "1,000,000", "growth", "memory");
  bool all_met = true;
  for (const auto& [name, write] : cases) {
    if (!wanted.empty() && std::ranges::count(wanted, name) == 0) continue;
    const Usage small = measure(write, small_chunks);
    const Usage large = measure(write, 10 * small_chunks);
    const double growth = large.seconds / small.seconds;
    const bool met =
        large.seconds < most_seconds && large.megabytes < most_megabytes && growth <= most_growth;
    all_met = all_met && met;
    fmt::print("{:12}{:8.2f} s{:9.2f} s{:8.1f}{:6.0f} MB{}\n", name, small.seconds, large.seconds,
               growth, large.megabytes, met ? "" : "  missed");
  }
  fmt::print("{:22}{:9} s{:8}{:6} MB\n", "target", most_seconds, most_growth, most_megabytes);
  return all_met ? 0 : 1;
}

}  // namespace
}  // namespace overlab

int main(int argc, char** argv) try {
  return overlab::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_scale: {}\n", error.what());
  return 2;
}
