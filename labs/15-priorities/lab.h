// What the lab gives you, and what it calls. Do not edit: overlab uses its own copy.
#pragma once

#include <cuda_runtime.h>

#pragma GCC visibility push(default)  // lets the lab and your solution find each other

constexpr int request_size = 1024;  // floats in the urgent request, and in its reply

// You allocate the four host buffers. The lab fills `input` and `request` before each run, and
// reads `output` and `reply` as soon as run returns.
struct Job {
  int n;       // floats in `input` and in `output`; it need not divide by `chunks`
  int chunks;  // how many pieces to cut the bulk work into; 2 <= chunks <= n / 2
  float* input;
  float* output;
  float* request;  // request_size floats, of use only after `receive`
  float* reply;    // request_size floats
};

// Runs on the CPU, and returns when the request has arrived in `request`. Call it once a run.
void receive(float* request);

// Launch each with one thread per element. `in` may equal `out`.
__global__ void crunch(const float* in, float* out, int n);   // the bulk work: slow
__global__ void respond(const float* in, float* out, int n);  // the urgent work: quick

// You write these three. The lab goes through them once for each of several job sizes, all in one
// process, so setup must not count on globals still having their first values.
void setup(Job& job);      // allocate the job's host buffers and whatever else you need; not timed
void run(const Job& job);  // judged; called several times with new inputs
void teardown(Job& job);   // release what setup made

#pragma GCC visibility pop
