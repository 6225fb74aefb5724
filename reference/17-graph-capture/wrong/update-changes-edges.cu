// An update cannot turn one chain into branches, so the chain is what runs.
// expect-anywhere: false-dependency
#include "../../common/capture.h"

void setup(Job& job) {
  allocate_for_capture(job, job.chunks);
  begin_capture();
  for (Chunk c : cut(job, job.chunks)) {
    c.stream = streams[0];
    submit_passes(c);
  }
  end_capture();

  begin_capture();
  fork_branches();
  for (const Chunk& c : cut(job, job.chunks)) submit_passes(c);
  join_branches();
  cudaGraph_t branches = nullptr;
  cudaStreamEndCapture(streams[0], &branches);
  cudaGraphExecUpdateResultInfo info;
  cudaGraphExecUpdate(pipeline, branches, &info);  // expect: cuda-error
  cudaGraphDestroy(branches);
}

void run(const Job& job) { replay(); }

void teardown(Job& job) { release_with_graph(job); }
