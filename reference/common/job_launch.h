// Set-up that the answers to `check-errors` share: the launch takes its settings from the job.
#pragma once

#include "transform.h"

inline int blocks_of(const Chunk& c, int threads) { return (c.count + threads - 1) / threads; }

/// A chunk's three operations, in order on its stream, with nothing checked.
inline void submit(const Chunk& c, int threads, int shared_bytes) {
  upload(c, c.stream);
  transform<<<blocks_of(c, threads), threads, shared_bytes, c.stream>>>(c.in, c.out, c.count);
  download(c, c.stream);
}
