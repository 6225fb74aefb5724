#include "support/samples/pipeline.h"

#include <algorithm>
#include <array>

namespace overlab::samples {
namespace {

constexpr std::uint64_t chunk_bytes = 4'000'000;
constexpr std::uint64_t input = 1ULL << 44, output = 2ULL << 44, scratch = 3ULL << 44;
constexpr Id chunk_streams = 8;
constexpr Id null_stream = chunk_streams;

constexpr const char* source = R"(void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const Chunk k = chunk(job, c);
    cudaMemcpyAsync(k.device, k.input, k.bytes, cudaMemcpyHostToDevice, k.stream);
    transform<<<k.blocks, 256, 0, k.stream>>>(k.device, k.device, k.n);
    cudaMemcpyAsync(k.output, k.device, k.bytes, cudaMemcpyDeviceToHost, k.back);
    if (job.careful) cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
}
)";

enum Name : Id { copy, launch, sync, record, wait, kernel };

class Builder {
 public:
  explicit Builder(const PipelineShape& shape) : shape_(shape) {
    trace_.devices = {{.name = "Made-up GPU", .multiprocessors = 64}};
    trace_.streams.assign(chunk_streams, {.kind = StreamKind::blocking});
    trace_.streams.push_back({.kind = StreamKind::legacy});
    trace_.names = {"cudaMemcpyAsync", "cudaLaunchKernel",    "cudaDeviceSynchronize",
                    "cudaEventRecord", "cudaStreamWaitEvent", "transform"};
    for (int line = 0; line <= 9; ++line) trace_.sites.push_back({{{"pipeline.cu", line, "run"}}});
    trace_.sources["pipeline.cu"] = source;
  }

  Trace build() && {
    for (std::size_t chunk = 0; chunk < shape_.chunks; ++chunk) add_chunk(chunk);
    synchronize(9);
    return std::move(trace_);
  }

 private:
  void add_chunk(std::size_t chunk) {
    const Mistake mistake = shape_.mistake;
    const std::uint64_t offset = chunk * chunk_bytes;
    const Access in{.address = input + offset, .size = chunk_bytes, .memory = Memory::pinned};
    const Access out{.address = output + offset,
                     .size = chunk_bytes,
                     .memory = Memory::pinned,
                     .kind = AccessKind::write};
    const Access read{.address = scratch + (mistake == Mistake::one_buffer ? 0 : offset),
                      .size = chunk_bytes,
                      .memory = Memory::device};
    Access written = read;
    written.kind = AccessKind::write;

    const Id own = chunk % chunk_streams;
    std::array<Id, 3> on = shape_.stages ? std::array<Id, 3>{0, 1, 2} : std::array{own, own, own};
    if (mistake == Mistake::null_stream_kernel) on[1] = null_stream;
    if (mistake == Mistake::missing_edge && !shape_.stages) on[2] = (own + 1) % chunk_streams;
    submit(OperationKind::upload, 4, on[0], {in, written});
    if (shape_.stages) link(on[0], on[1], 5);
    submit(OperationKind::kernel, 5, on[1], {read, written});
    if (shape_.stages && mistake != Mistake::missing_edge) link(on[1], on[2], 6);
    submit(OperationKind::download, 6, on[2], {read, out});
    if (mistake == Mistake::sync_each_chunk) synchronize(7);
  }

  Call& call(CallKind kind, Name name, Id line, Id stream) {
    const Nanos start = now_;
    now_ += 5 * microsecond;
    return trace_.calls.emplace_back(Call{
        .kind = kind, .name = name, .site = line, .stream = stream, .start = start, .end = now_});
  }

  void submit(OperationKind kind, Id line, Id stream, std::vector<Access> accesses) {
    const bool is_kernel = kind == OperationKind::kernel;
    Call& made = call(CallKind::submit, is_kernel ? launch : copy, line, stream);
    made.first_operation = trace_.operations.size();
    made.operation_count = 1;
    Nanos& engine = engine_free_.at(static_cast<std::size_t>(kind));
    const Nanos barrier =
        stream == null_stream ? std::ranges::max(stream_free_) : stream_free_[null_stream];
    const Nanos start = std::max({now_, engine, stream_free_[stream], barrier});
    engine = stream_free_[stream] = start + (is_kernel ? 120 : 80) * microsecond;
    trace_.operations.push_back({.kind = kind,
                                 .host_memory = is_kernel ? Memory::unknown : Memory::pinned,
                                 .timed = true,
                                 .name = is_kernel ? Id{kernel} : none,
                                 .call = static_cast<Id>(trace_.calls.size() - 1),
                                 .site = line,
                                 .stream = stream,
                                 .amount = is_kernel ? 0 : chunk_bytes,
                                 .start = start,
                                 .end = engine,
                                 .accesses = std::move(accesses)});
  }

  void link(Id from, Id to, Id line) {
    call(CallKind::event_record, record, line, from).event = from;
    call(CallKind::stream_wait, wait, line, to).event = from;
    stream_free_[to] = std::max(stream_free_[to], stream_free_[from]);
  }

  void synchronize(Id line) {
    Call& made = call(CallKind::device_sync, sync, line, none);
    made.end = now_ = std::max(now_, std::ranges::max(stream_free_));
  }

  PipelineShape shape_;
  Trace trace_;
  Nanos now_ = 0;
  std::array<Nanos, 3> engine_free_{};
  std::array<Nanos, chunk_streams + 1> stream_free_{};
};

}  // namespace

Trace pipeline(const PipelineShape& shape) { return Builder(shape).build(); }

Trace pipeline_as_lab(const std::string& lab, const PipelineShape& shape) {
  Trace trace = pipeline(shape);
  LabJob job{.label = "made up", .chunks = static_cast<int>(shape.chunks), .full = true};
  for (Operation& operation : trace.operations) {
    if (operation.kind == OperationKind::kernel) {
      operation.provenance = Provenance::declared;
      operation.amount = chunk_bytes / sizeof(float);
      operation.nominal = operation.end - operation.start;
    }
    PlanStep step{operation.kind, std::string(trace.name(operation.name)), operation.amount,
                  operation.nominal};
    if (operation.kind != OperationKind::upload) step.after.push_back(job.plan.size() - 1);
    job.plan.push_back(step);
  }
  const std::uint64_t size = shape.chunks * chunk_bytes;
  const Phase round{.kind = PhaseKind::timed,
                    .end_call = static_cast<Id>(trace.calls.size()),
                    .end = trace.calls.back().end,
                    .finished = true,
                    .buffers = {{"input", input, size, false, Memory::pinned},
                                {"output", output, size, true, Memory::pinned}},
                    .reports = {{"kernel_ms", 0.12}}};
  trace.lab = {.lab = lab, .solution = "pipeline.cu", .jobs = {job}, .phases = {round}};
  return trace;
}

}  // namespace overlab::samples
