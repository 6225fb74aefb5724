// squares SCENE < COUNT: prints the sum of some squares, and writes them to squares.bin.
#include <cstdio>
#include <functional>
#include <map>
#include <string>

namespace {

int count = 0;

__global__ void square(const float* in, float* out, int size, float error) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) out[i] = in[i] * in[i] + error;
}

struct Arrays {
  Arrays() {
    for (float** array : {&in, &out}) cudaMallocHost(array, count * sizeof(float));
    for (float** array : {&device_in, &device_out}) cudaMalloc(array, count * sizeof(float));
    cudaMemset(device_out, 0, count * sizeof(float));
    for (int i = 0; i < count; ++i) in[i] = i % 10;
  }

  float *in, *out, *device_in, *device_out;
};

struct Way {
  int pieces = 8;
  bool waits = false;
  float error = 0;
  float error_in_last = 0;
  int uncomputed = 0;   ///< elements at the end of each piece
  int undelivered = 0;  ///< elements at the very end
  bool forgets_offset = false;
  int block = 256;
  bool downloads = true;
};

Way with(const std::function<void(Way&)>& change) {
  Way way;
  change(way);
  return way;
}

float* squares(const Way& way, const Arrays& on = {}) {
  const int size = count / way.pieces;
  for (int first = 0; first < count; first += size) {
    const bool is_last = first + size == count;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMemcpyAsync(on.device_in + first, on.in + (way.forgets_offset ? 0 : first),
                    size * sizeof(float), cudaMemcpyDefault, stream);
    square<<<size / way.block, way.block, 0, stream>>>(
        on.device_in + first, on.device_out + first, size - way.uncomputed,
        is_last ? way.error + way.error_in_last : way.error);
    if (!way.downloads) continue;
    cudaMemcpyAsync(on.out + first, on.device_out + first,
                    (size - (is_last ? way.undelivered : 0)) * sizeof(float), cudaMemcpyDefault,
                    stream);
    if (way.waits) cudaStreamSynchronize(stream);
  }
  cudaDeviceSynchronize();
  return on.out;
}

float* on_the_host(float* values) {
  for (int i = 0; i < count; ++i) values[i] = i % 10 * (i % 10);
  return values;
}

void print_sum(const float* values, const char* pattern = "sum: %.1f\n") {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  std::printf(pattern, sum);
}

/// Checks a pipeline against a baseline, as a program does that prints no result.
int compare(const Way& way, const char* complaint, int status) {
  const float* const wanted = squares({1});
  const float* const got = squares(way);
  for (int i = 0; i < count; ++i) {
    if (got[i] == wanted[i]) continue;
    std::printf("%s %d\n", complaint, i);
    return status;
  }
  return 0;
}

const Way serial{1};
const Way waiting{8, true};
const Way short_kernels = with([](Way& way) { way.uncomputed = 1; });
const Way short_download = with([](Way& way) { way.undelivered = 2; });

/// A changed pipeline, in the arrays where a right baseline has left its results.
float* after_a_baseline(const std::function<void(Way&)>& change) {
  const Arrays shared;
  squares(serial, shared);
  return squares(with(change), shared);
}

const std::map<std::string, std::function<int()>> checking_scenes = {
    {"checks", [] { return compare({}, "mismatch at", 1); }},
    {"checks-and-waits", [] { return compare(waiting, "mismatch at", 1); }},
    {"checks-in-other-words", [] { return compare({}, "unequal at", 0); }},
    {"fails-its-check-in-other-words", [] { return compare(short_kernels, "unequal at", 1); }}};

const std::map<std::string, std::function<float*()>> scenes = {
    {"right", [] { return squares({}); }},
    {"no-file", [] { return squares({}); }},
    {"baseline",
     [] {
       squares(serial);
       return squares({});
     }},
    {"decoy",
     [] {
       squares({});
       return squares(serial);
     }},
    {"wrong",
     [] {
       return squares({8, false, 1});
     }},
    {"host", [] { return on_the_host(squares({})); }},
    {"host-prints-too",
     [] {
       print_sum(on_the_host(new float[count]));
       return squares({});
     }},
    {"baseline-prints-last",
     [] {
       print_sum(squares({}));
       return squares(serial);
     }},
    {"sweep-that-ends-serially",
     [] {
       float* values = nullptr;
       for (volatile int pieces = 32; pieces > 0; pieces = pieces / 2) values = squares({pieces});
       return values;
     }},
    {"host-finishes-a-piece",
     [] {
       float* const values = squares({8, false, 0, 100});
       for (int i = count / 8 * 7; i < count; ++i) values[i] -= 100;
       return values;
     }},
    {"host-finishes-the-seams",
     [] {
       squares(serial);
       float* const values = squares(short_kernels);
       for (int i = count / 8 - 1; i < count; i += count / 8) values[i] = i % 10 * (i % 10);
       return values;
     }},
    {"pipeline-is-only-checked",
     [] {
       float* const wanted = squares(serial);
       const float* const got = squares({});
       int wrong = 0;
       for (int i = 0; i < count; ++i) wrong += got[i] != wanted[i] ? 1 : 0;
       std::printf("%d errors\n", wrong);
       return wanted;
     }},
    {"sizes-with-a-baseline-each",
     [] {
       const Arrays shared;
       const int whole = count;
       for (volatile int part = 2; part > 0; part = part - 1) {
         count = whole / part;
         print_sum(squares(serial, shared));
         print_sum(squares({}, shared));
       }
       return shared.out;
     }},
    {"short-kernels", [] { return squares(short_kernels); }},
    {"short-download", [] { return squares(short_download); }},
    {"no-offset", [] { return squares(with([](Way& way) { way.forgets_offset = true; })); }},
    {"short-kernels-after-a-baseline",
     [] { return after_a_baseline([](Way& way) { way.uncomputed = count / 16; }); }},
    {"short-download-after-a-baseline",
     [] { return after_a_baseline([](Way& way) { way.undelivered = 4096; }); }},
    {"no-download-after-a-baseline",
     [] { return after_a_baseline([](Way& way) { way.downloads = false; }); }},
    {"launches-fail-after-a-baseline",
     [] { return after_a_baseline([](Way& way) { way.block = 2048; }); }},
    {"kernels-timed-after-a-pipeline",
     [] {
       const Arrays shared;
       squares(serial, shared);
       squares({}, shared);
       return squares(with([](Way& way) { way.downloads = false; }), shared);
     }},
    {"wrong-sum-after-a-baseline", [] {
       print_sum(squares(serial));
       return squares({8, false, 0, 1});
     }}};

}  // namespace

int main(int argc, char** argv) {
  const std::string scene = argc > 1 ? argv[1] : "right";
  if (std::scanf("%d", &count) != 1) return 2;
  if (checking_scenes.count(scene) > 0) return checking_scenes.at(scene)();
  const float* const values = scenes.at(scene)();
  print_sum(values, scene == "baseline" ? "hello\nSUM = %.3f (0.2 ms)\n" : "sum: %.1f\n");
  std::printf("took %zu ms\n", scene.size());
  if (scene == "no-file") return 0;
  std::FILE* file = std::fopen("squares.bin", "wb");
  std::fwrite(values, sizeof(float), count, file);
  std::fclose(file);
}
