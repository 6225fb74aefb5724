title: A stream per chunk
driver: transform
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: overlap
    title: Copies and kernels overlap
    points: 40
    needs: [correct]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]
  - id: reused
    title: The streams are made once and reused
    points: 20
    needs: [overlap]
    require:
      - fact: streams_created_in_run
        at_most: 0
        message: run creates {value} streams
        help: create them in setup, keep them in a global, and destroy them in teardown

hints:
  - Which operations need each other, and which are in the same queue only by default?
  - >-
    Keep a std::vector<cudaStream_t> in a global, and fill it in setup. A chunk's upload, kernel
    and download all go to the same stream; the next chunk's go to another.
  - >-
    In setup, call streams.resize(job.chunks) and cudaStreamCreate on each. Pass streams[c] as the
    last argument of both copies, and launch with <<<blocks, block, 0, streams[c]>>>.
  - when: [default-stream]
    text: One of the three calls still lacks its stream. In a launch it is the fourth value.

questions:
  - id: one-chain
    text: >-
      Three chunks put nine asynchronous operations on one stream, on a device with two copy
      engines. How many of them can run at once?
    choices: [One., Two., Three., Nine.]
  - id: destroy
    text: You call cudaStreamDestroy on a stream that still has work in it. What happens?
    choices:
      - The work is cancelled.
      - The call waits for the work, so it can serve as a join.
      - The work runs to its end, and the call does not wait for it.
      - The call fails.
