// What the lab gives you, and what it calls. Do not edit: overlab uses its own copy.
#pragma once

#include <cuda_runtime.h>

#pragma GCC visibility push(default)  // lets the lab and your solution find each other

// You allocate the three host buffers, of n floats each. The lab fills `input` before each run, and
// reads the other two as soon as run returns.
struct Job {
  int n;       // it need not divide by `chunks`
  int chunks;  // how many pieces to cut the work into; 2 <= chunks <= n / 2
  float* input;
  float* decoded;  // what decode makes of the input
  float* labels;   // what classify makes of that
};

// Launch each with one thread per element. An element's result depends on that element alone.
__global__ void decode(const float* in, float* decoded, int n);
__global__ void classify(const float* decoded, float* labels, int n);

// You write these three. The lab goes through them once for each of several job sizes, all in one
// process, so setup must not count on globals still having their first values.
void setup(Job& job);      // allocate the job's host buffers and whatever else you need; not timed
void run(const Job& job);  // judged; called several times with new inputs
void teardown(Job& job);   // release what setup made

#pragma GCC visibility pop
