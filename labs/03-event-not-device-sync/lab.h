// What the lab gives you, and what it calls. Do not edit: overlab uses its own copy.
#pragma once

#include <cuda_runtime.h>

#pragma GCC visibility push(default)  // lets the lab and your solution find each other

// You allocate the three host buffers. The lab fills `weights` and `input` before each run, and
// reads `output` as soon as run returns.
struct Job {
  int rows;        // it need not divide by `chunks`
  int width;       // floats in a row
  int chunks;      // how many pieces to cut the rows into; 2 <= chunks <= rows
  float* weights;  // width floats
  float* input;    // rows * width floats, row after row
  float* output;   // rows floats
};

// Makes the weights ready, in place, once a run. It lasts about as long as uploading all the rows.
// Launch one thread per weight.
__global__ void prepare(float* weights, int width);

// out[r] is worked out from row r of `in` and the prepared weights. Launch one thread per row.
__global__ void score(const float* weights, const float* in, float* out, int rows, int width);

// You write these three. The lab goes through them once for each of several job sizes, all in one
// process, so setup must not count on globals still having their first values.
void setup(Job& job);      // allocate the job's host buffers and whatever else you need; not timed
void run(const Job& job);  // judged; called several times with new inputs
void teardown(Job& job);   // release what setup made

#pragma GCC visibility pop
