// What the lab gives you, and what it calls. Do not edit: overlab uses its own copy.
#pragma once

#include <cuda_runtime.h>

#pragma GCC visibility push(default)  // lets the lab and your solution find each other

constexpr int gain_count = 4;

// You allocate the three host buffers. The lab fills `gains` and `input` before each run, and reads
// `output` as soon as run returns.
struct Job {
  int n;         // floats in `input` and in `output`; it need not divide by `chunks`
  int chunks;    // how many pieces to cut the work into: three
  float* gains;  // gain_count floats
  float* input;
  float* output;
};

// Makes the gains ready, in place, once a run. Launch one thread per gain.
__global__ void calibrate(float* gains);

// out[i] is worked out from in[i] and all the calibrated gains. Launch one thread per element.
// `in` may equal `out`.
__global__ void amplify(const float* gains, const float* in, float* out, int n);

// You write these three. The lab goes through them once for each of several job sizes, all in one
// process, so setup must not count on globals still having their first values.
void setup(Job& job);      // allocate the job's host buffers and whatever else you need; not timed
void run(const Job& job);  // judged; called several times with new inputs
void teardown(Job& job);   // release what setup made

#pragma GCC visibility pop
