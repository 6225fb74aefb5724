// A stream per stage, and an event per chunk, for the answers to `stage-streams`.
#pragma once

#include "transform.h"

static cudaStream_t uploads;
static cudaStream_t kernels;
static cudaStream_t downloads;
static std::vector<cudaEvent_t> events;

/// Makes what `then` is given from now on follow what `first` has been given so far.
inline void order(cudaStream_t first, cudaStream_t then) {
  cudaEventRecord(events[0], first);
  cudaStreamWaitEvent(then, events[0]);
}

inline void allocate_stages(Job& job) {
  allocate(job, 4, cudaStreamNonBlocking);
  uploads = streams[0];
  kernels = streams[1];
  downloads = streams[2];
  events.resize(job.chunks);
  for (cudaEvent_t& event : events) cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
}

inline void release_stages(Job& job) {
  for (cudaEvent_t event : events) cudaEventDestroy(event);
  release(job);
}
