// What the lab gives you, and what it calls. Do not edit: overlab uses its own copy.
#pragma once

#include <cuda_runtime.h>

#pragma GCC visibility push(default)  // lets the lab and your solution find each other

struct Job {
  int n;          // elements in each buffer
  int chunks;     // always 1: there is no need to cut this job
  float* input;   // on the host: you allocate it, and the lab fills it before each run
  float* output;  // on the host: you allocate it, and the lab reads it as soon as run returns
};

// The same step written two ways: out[i] is worked out from in[i]. The output is the input after
// both, one after the other. Launch one thread per element. `in` may equal `out`.
__global__ void divergent(const float* in, float* out, int n);
__global__ void branch_free(const float* in, float* out, int n);

// Call this in every run, with the milliseconds that each kernel took for the n elements.
void report_times(float divergent_ms, float branch_free_ms);

// You write these three. The lab goes through them once for each of several job sizes, all in one
// process, so setup must not count on globals still having their first values.
void setup(Job& job);      // allocate the job's host buffers and whatever else you need; not timed
void run(const Job& job);  // judged; called several times with new inputs
void teardown(Job& job);   // release what setup made

#pragma GCC visibility pop
