#pragma once

// The one header that a lab's driver includes, beside the lab's own "lab.h".
//
// A driver describes each kernel once, for both the device and the simulator:
//
//   struct Transform {
//     static constexpr const char* name = "transform";
//     // What a launch of `threads` threads touches, and how long it lasts.
//     LAB_FUNCTION static lab::Work work(lab::Size threads, const float* in, float* out, int n);
//     // One element of that work. The secret must enter the result.
//     LAB_FUNCTION static void element(lab::Secret secret, lab::Size i, const float* in,
//                                      float* out, int n);
//   };
//   __global__ void transform(const float* in, float* out, int n) {
//     lab::run_kernel<Transform>(in, out, n);
//   }
//
// A host function is described alike, without `threads`, and its body is lab::run_host_function.
// Then LAB_DRIVER(driver) { ... } lists the kernels and the jobs: see Builder and JobBuilder.
// Keep helpers in an unnamed namespace, so that a solution may use their names.

#include "lab_api/builder.h"

namespace lab = overlab::lab;

#define LAB_DRIVER(builder)                                                                     \
  static void overlab_describe(lab::Builder<Job>& builder);                                     \
  extern "C" __attribute__((visibility("default"))) const lab::Definition* overlab_driver_2() { \
    static const lab::Definition definition =                                                   \
        lab::detail::define<Job, decltype(&run)>(overlab_describe);                             \
    return &definition;                                                                         \
  }                                                                                             \
  static void overlab_describe(lab::Builder<Job>& builder)
