// Run as `scenes NAME`. Each scene prints what it prints on a GPU, unless its test says otherwise.
#pragma once

#include <cstdio>
#include <map>
#include <string>

inline std::map<std::string, void (*)()>& scenes() {
  static std::map<std::string, void (*)()> all;
  return all;
}

#define SCENE(name)                                                   \
  static void name();                                                 \
  [[maybe_unused]] static auto name##_scene = scenes()[#name] = name; \
  static void name()

template <typename T>
T* managed(int count) {
  T* data = nullptr;
  cudaMallocManaged(&data, count * sizeof(T));
  for (int i = 0; i < count; ++i) data[i] = 0;
  return data;
}

template <typename T>
T* pinned(int count) {
  T* data = nullptr;
  cudaMallocHost(&data, count * sizeof(T));
  for (int i = 0; i < count; ++i) data[i] = 0;
  return data;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

/// Defined in another file than its callers.
__device__ int twice(int value);
__global__ void add(int* data, int n, int value);
