// A random program of real kernels, copies and accesses by the host, from $SEED. It keeps its own
// account of order and bytes, by vector clocks and bit sets, and makes at most one step that races.
// It prints "race" if it made one.
#include <algorithm>
#include <array>
#include <bitset>
#include <random>
#include <vector>

#include "scene.h"

namespace {

constexpr int streams = 3, events = 2, steps = 40;
constexpr int length = 2600;  ///< of each buffer, which is two and a half pages

enum Buffer { device, pinned_memory, managed_memory, buffers };
enum Use { reads, writes, adds };

/// `count` elements, `stride` apart.
struct Span {
  Buffer buffer;
  int first, count, stride;
};

using Clock = std::array<int, streams>;
using Elements = std::bitset<buffers * length>;

struct Step {
  int stream = -1;  ///< or the host
  int tick = 0;
  std::array<Elements, 3> used;

  void note(Use use, Span span) {
    for (int i = 0; i < span.count; ++i)
      used[use].set(span.buffer * length + span.first + i * span.stride);
  }

  bool meets(const Step& other) const {
    for (const Use own : {reads, writes, adds}) {
      for (const Use theirs : {reads, writes, adds}) {
        if ((own != theirs || own == writes) && (used[own] & other.used[theirs]).any()) return true;
      }
    }
    return false;
  }
};

__global__ void move(const int* from, int from_stride, int* to, int to_stride, int count,
                     bool atomic) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const int value = from[i * from_stride];
  if (atomic)
    atomicAdd(&to[i * to_stride], value);
  else
    to[i * to_stride] = value;
}

class Player {
 public:
  explicit Player(unsigned seed) : random_(seed), races_left_(seed % 2) {
    cudaMalloc(&memory_[device], length * sizeof(int));
    memory_[pinned_memory] = pinned<int>(length);
    memory_[managed_memory] = managed<int>(length);
    for (cudaStream_t& stream : streams_) stream = new_stream();
    for (cudaEvent_t& event : events_) cudaEventCreate(&event);
  }

  void play() {
    for (step_ = 0; step_ < steps; ++step_) {
      const int stream = below(streams), event = below(events), choice = below(10);
      if (choice < 2)
        copy(stream);
      else if (choice < 4)
        launch(stream);
      else if (choice < 7)
        touch();
      else
        order(stream, event);
    }
    cudaDeviceSynchronize();
  }

 private:
  int below(int limit) { return random_() % limit; }
  int* at(Span span) const { return memory_[span.buffer] + span.first; }
  Span any_span(Buffer buffer, int count, int stride) {
    return {buffer, below(length - count * stride), count, stride};
  }

  static void join(Clock& clock, const Clock& other) {
    for (int i = 0; i < streams; ++i) clock[i] = std::max(clock[i], other[i]);
  }

  /// Whether the step may be made. If so it is taken to be.
  bool admit(Step step) {
    Clock clock = host_;
    if (step.stream >= 0) join(clock, clocks_[step.stream]);
    const auto races = [&](const Step& earlier) {
      return earlier.tick > clock[earlier.stream] && earlier.meets(step);
    };
    if (std::any_of(made_.begin(), made_.end(), races)) {
      if (races_left_ == 0 || below(steps) > step_) return false;
      --races_left_;
      printf("race");
    }
    if (step.stream < 0) return true;
    step.tick = ++clock[step.stream];
    clocks_[step.stream] = clock;
    made_.push_back(step);
    return true;
  }

  void copy(int stream) {
    const int count = 1 + below(900);
    Span from = any_span(device, count, 1), to = any_span(pinned_memory, count, 1);
    if (below(2) == 0) std::swap(from, to);
    Step step{stream};
    step.note(reads, from);
    step.note(writes, to);
    if (!admit(step)) return;
    cudaMemcpyAsync(at(to), at(from), count * sizeof(int), cudaMemcpyDefault, streams_[stream]);
  }

  void launch(int stream) {
    const int count = 1 + below(400);
    const Span from = any_span(Buffer(below(buffers)), count, 1 + below(3));
    const Span to = any_span(Buffer(below(buffers)), count, 1 + below(3));
    const bool atomic = below(3) == 0;
    Step step{stream};
    step.note(reads, from);
    step.note(atomic ? adds : writes, to);
    if (!admit(step)) return;
    move<<<count / 64 + 1, 64, 0, streams_[stream]>>>(at(from), from.stride, at(to), to.stride,
                                                      count, atomic);
  }

  void touch() {
    const Span one = any_span(below(2) == 0 ? pinned_memory : managed_memory, 1, 1);
    const Use use = below(2) == 0 ? reads : writes;
    Step step;
    step.note(use, one);
    if (!admit(step)) return;
    volatile int& element = *at(one);
    if (use == writes)
      element = 1;
    else
      sum_ += element;
    cudaGetLastError();  // so that a row of these is not taken for a loop, which is only sampled
  }

  void order(int stream, int event) {
    switch (below(4)) {
      case 0:
        cudaEventRecord(events_[event], streams_[stream]);
        recorded_[event] = clocks_[stream];
        break;
      case 1:
        cudaStreamWaitEvent(streams_[stream], events_[event]);
        join(clocks_[stream], recorded_[event]);
        break;
      case 2:
        cudaStreamSynchronize(streams_[stream]);
        join(host_, clocks_[stream]);
        break;
      default:
        cudaEventSynchronize(events_[event]);
        join(host_, recorded_[event]);
    }
  }

  std::mt19937 random_;
  int races_left_;
  int step_ = 0;
  unsigned sum_ = 0;
  int* memory_[buffers] = {};
  cudaStream_t streams_[streams] = {};
  cudaEvent_t events_[events] = {};
  Clock host_{}, clocks_[streams] = {}, recorded_[events] = {};
  std::vector<Step> made_;
};

}  // namespace

SCENE(random_program) { Player(atoi(getenv("SEED"))).play(); }
