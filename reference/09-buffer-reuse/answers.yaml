disable-timing:
  answer: a
  why: >-
    An event that only orders work needs no time. The one thing that you lose is
    cudaEventElapsedTime, which fails on it.
blocking-sync:
  answer: c
  why: >-
    The order is the same either way. Sleeping leaves the core to other threads, and costs a
    slower wake-up.
