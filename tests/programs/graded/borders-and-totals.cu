// borders-and-totals SIZE SIZE SCENE: ways to solve the labs about halos and totals, in one
// compile.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

namespace {

int n = 0;      // or an image's width
int chunk = 0;  // or its height
cudaStream_t streams[2];

constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;

// The mean over `reach` rows and `across` columns to each side.
__global__ void smooth(const float* in, float* out, int width, int rows, int reach, int across) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= width * rows) return;
  float sum = 0;
  for (int y = i / width - reach; y <= i / width + reach; ++y) {
    for (int x = i % width - across; x <= i % width + across; ++x) {
      sum += in[max(0, min(y, rows - 1)) * width + max(0, min(x, width - 1))];
    }
  }
  out[i] = sum / ((2 * reach + 1) * (2 * across + 1));
}

__global__ void square(const float* in, float* out, int count, float* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  out[i] = in[i] * in[i];
  atomicAdd(total, in[i] * in[i]);
}

float* pinned(int count) {
  float* array = nullptr;
  cudaMallocHost(&array, count * sizeof(float));
  std::fill_n(array, count, 1.0F);
  return array;
}

float* device(int count) {
  float* array = nullptr;
  cudaMalloc(&array, count * sizeof(float));
  return array;
}

void copy(float* to, const float* from, int count, cudaMemcpyKind kind, cudaStream_t stream) {
  cudaMemcpyAsync(to, from, count * sizeof(float), kind, stream);
}

// Bands of rows go up through one staging buffer, each with `halo` more rows at both ends.
void staged(int width, int height, int band, int reach, int halo) {
  const int room = (band + 2 * halo) * width;
  float* stage = pinned(room);
  float* out = pinned(width * height);
  float* twin = device(2 * room);
  for (int first = 0; first < height; first += band) {
    const int rows = std::min(band, height - first);
    const int top = std::max(first - halo, 0);
    const int all = std::min(first + rows + halo, height) - top;
    copy(twin, stage, all * width, up, streams[0]);
    smooth<<<all * width / 128 + 1, 128, 0, streams[0]>>>(twin, twin + room, width, all, reach,
                                                          width > 1 ? reach : 0);
    copy(out + first * width, twin + room + (first - top) * width, rows * width, down, streams[0]);
    cudaStreamSynchronize(streams[0]);
  }
}

struct Squares {
  // The chunks take turns in `sums` totals, of which `fetched` come down.
  void run(int piece, int sums, int fetched) const {
    cudaMemset(twin_totals, 0, 2 * sizeof(float));
    for (int first = 0; first < n; first += piece) {
      const int count = std::min(piece, n - first);
      cudaStream_t stream = streams[first / piece % 2];
      copy(twin + first, in + first, count, up, stream);
      square<<<count / 128 + 1, 128, 0, stream>>>(twin + first, twin + n + first, count,
                                                  twin_totals + first / piece % sums);
      copy(out + first, twin + n + first, count, down, stream);
    }
    cudaDeviceSynchronize();
    float totals[2];
    if (fetched > 0) cudaMemcpy(totals, twin_totals, fetched * sizeof(float), down);
  }

  float* in = pinned(n);
  float* out = pinned(n);
  float* twin = device(2 * n);
  float* twin_totals = device(2);
};

void after_a_baseline(int fetched) {
  const Squares job;
  job.run(n, 1, 1);
  job.run(chunk, 2, fetched);
}

const std::map<std::string, std::function<void()>> scenes = {
    {"staged-halos", [] { staged(1, n, chunk, 3, 3); }},
    {"staged-halos-too-thin", [] { staged(1, n, chunk, 3, 2); }},
    {"staged-tiles", [] { staged(n, chunk, 8, 1, 1); }},
    {"staged-tiles-without-halos", [] { staged(n, chunk, 8, 1, 0); }},
    {"total-after-a-baseline", [] { after_a_baseline(2); }},
    {"half-the-total-after-a-baseline", [] { after_a_baseline(1); }},
    {"half-the-total", [] { Squares().run(chunk, 2, 1); }},
    {"no-total", [] { Squares().run(chunk, 2, 0); }},
    {"total-fetched-again",
     [] {
       const Squares job;
       job.run(chunk, 1, 0);
       float total = 0;
       for (int time = 0; time < 2; ++time) cudaMemcpy(&total, job.twin_totals, sizeof total, down);
     }},
    {"total-three-times",
     [] {
       const Squares job;
       for (int time = 0; time < 3; ++time) job.run(chunk, 2, 2);
     }},
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  n = std::atoi(argv[1]);
  chunk = std::atoi(argv[2]);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  scenes.at(argv[3])();
}
