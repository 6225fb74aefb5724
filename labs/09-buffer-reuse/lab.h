// What the lab gives you, and what it calls. Do not edit: overlab uses its own copy.
#pragma once

#include <cuda_runtime.h>

#pragma GCC visibility push(default)  // lets the lab and your solution find each other

constexpr int record_width = 4;  // floats in an unpacked record

struct Job {
  int n;          // records; it need not divide by `chunks`
  int chunks;     // how many pieces to cut the work into; 2 <= chunks <= n / 2
  float* packed;  // n floats in pageable memory: the lab allocates and fills it
  float* output;  // n floats: you allocate it, and the lab reads it as soon as run returns
};

// Runs on the CPU, and returns when it is done: unpacks n records into n * record_width floats.
void unpack(const float* packed, float* records, int n);

// out[r] is worked out from unpacked record r. Launch one thread per record.
__global__ void condense(const float* records, float* out, int n);

// You write these three. The lab goes through them once for each of several job sizes, all in one
// process, so setup must not count on globals still having their first values.
void setup(Job& job);      // allocate the job's host buffers and whatever else you need; not timed
void run(const Job& job);  // judged; called several times with new inputs
void teardown(Job& job);   // release what setup made

#pragma GCC visibility pop
