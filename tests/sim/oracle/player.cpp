#include "sim/oracle/player.h"

#include <cstring>
#include <stdexcept>
#include <utility>

namespace overlab::oracle {
namespace {

using Hidden = record::Recorder::Hidden;

constexpr std::size_t most_words = std::size_t{cells_per_buffer} * large_cell;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorName(error));
}

unsigned* allocate(Kind kind, std::size_t words) {
  void* pointer = nullptr;
  check((kind == Kind::device ? cudaMalloc : cudaMallocHost)(&pointer, words * sizeof(unsigned)));
  return static_cast<unsigned*>(pointer);
}

void release(Kind kind, unsigned* pointer) {
  check((kind == Kind::device ? cudaFree : cudaFreeHost)(pointer));
}

template <typename Handle>
void poll(cudaError_t (*query)(Handle), Handle handle) {
  cudaError_t error = cudaErrorNotReady;
  while (error == cudaErrorNotReady) error = query(handle);
  check(error);
}

}  // namespace

Player::Player() : pageable_(most_words) {
  test::recorder();
  const Hidden hidden;
  for (int i = 0; i < first_freeable; ++i) {
    buffers_[i] =
        buffers[i] == Kind::pageable ? pageable_.data() : allocate(buffers[i], most_words);
  }
}

Played Player::play(const Program& program) {
  prepare(program);
  Played played{.first_call = test::recorder().settle()};
  for (const Step& step : program.steps) {
    if (step.delay_us > 0) {
      const Hidden hidden;
      test::launch_mix({.wait_ns = step.delay_us * microsecond}, streams_[step.stream]);
    }
    make_call(step);
    played.last_calls.push_back(test::recorder().lock()->calls.size() - 1);
  }
  test::recorder().settle();
  test::drain();
  played.contents = collect();
  return played;
}

void Player::prepare(const Program& program) {
  const Hidden hidden;
  cell_words_ = program.cell_words;
  const Contents contents = initial_contents(program);
  for (int i = 0; i < buffer_count; ++i) {
    if (i >= first_freeable) {
      if (buffers_[i] != nullptr) release(buffers[i], buffers_[i]);
      buffers_[i] = allocate(buffers[i], contents[i].size());
    }
    check(cudaMemcpy(buffers_[i], contents[i].data(), contents[i].size() * sizeof(unsigned),
                     cudaMemcpyDefault));
  }
  for (int i = 0; i < stream_count; ++i) {
    if (streams[i] == Lane::per_thread) streams_[i] = cudaStreamPerThread;
    if (streams[i] < Lane::blocking) continue;
    if (streams_[i] != nullptr) check(cudaStreamDestroy(streams_[i]));
    check(cudaStreamCreateWithFlags(
        &streams_[i], streams[i] == Lane::blocking ? cudaStreamDefault : cudaStreamNonBlocking));
  }
  for (int i = 0; i < event_count; ++i) {
    if (events_[i] != nullptr) check(cudaEventDestroy(events_[i]));
    check(
        cudaEventCreateWithFlags(&events_[i], i == 0 ? cudaEventDefault : cudaEventDisableTiming));
  }
  test::drain();
}

void Player::make_call(const Step& step) {
  unsigned* const to = address_of(step.to);
  const unsigned* const from = address_of(step.from);
  const int words = step.to.count * cell_words_;
  const std::size_t size = words * sizeof(unsigned);
  const int byte = static_cast<int>(step.value);
  const cudaStream_t stream = streams_[step.stream];
  const cudaEvent_t event = events_[step.event];
  switch (step.verb) {
    case Verb::kernel:
      return test::launch_mix({from, to, words, step.value}, stream);
    case Verb::copy_async:
      return check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream));
    case Verb::copy:
      return check(cudaMemcpy(to, from, size, cudaMemcpyDefault));
    case Verb::fill_async:
      return check(cudaMemsetAsync(to, byte, size, stream));
    case Verb::fill:
      return check(cudaMemset(to, byte, size));
    case Verb::host_write:
      test::recorder().host_work(
          {"memset",
           {{.address = record::address_of(to), .size = size, .kind = AccessKind::write}}},
          [&] { std::memset(to, byte, size); });
      return;
    case Verb::record:
      return check(cudaEventRecord(event, stream));
    case Verb::wait:
      return check(cudaStreamWaitEvent(stream, event));
    case Verb::sync_stream:
      return check(cudaStreamSynchronize(stream));
    case Verb::sync_event:
      return check(cudaEventSynchronize(event));
    case Verb::sync_device:
      return check(cudaDeviceSynchronize());
    case Verb::poll_stream:
      return poll(cudaStreamQuery, stream);
    case Verb::poll_event:
      return poll(cudaEventQuery, event);
    case Verb::free:
      return release(step.to.kind(), std::exchange(buffers_[step.to.buffer], nullptr));
  }
}

Contents Player::collect() {
  const Hidden hidden;
  Contents contents(buffer_count);
  for (int i = 0; i < buffer_count; ++i) {
    if (buffers_[i] == nullptr) continue;
    contents[i].resize(std::size_t{cells_per_buffer} * cell_words_);
    check(cudaMemcpy(contents[i].data(), buffers_[i], contents[i].size() * sizeof(unsigned),
                     cudaMemcpyDefault));
  }
  return contents;
}

unsigned* Player::address_of(const Cells& cells) const {
  return buffers_[cells.buffer] + std::ptrdiff_t{cells.first} * cell_words_;
}

}  // namespace overlab::oracle
