title: Priorities
driver: urgent
points: 100

thresholds: {model_overlap: 0, measured_overlap: 0}

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: ranked
    title: The urgent stream outranks the bulk streams
    points: 25
    needs: [correct]
    require:
      - fact: launches_without_priority:respond
        at_most: 0
        message: this stream, which respond runs on, does not outrank the bulk streams
        help: create it with cudaStreamCreateWithPriority; a lower number is a greater priority
  - id: queried
    title: The range of priorities comes from the device
    points: 10
    needs: [ranked]
    require:
      - fact: guessed_priority:respond
        at_most: 0
        message: this priority is a guess, and the range differs between devices
        help: use the greatest priority that cudaDeviceGetStreamPriorityRange gives
  - id: free-to-pass
    title: Neither the urgent work nor the bulk work waits for the other
    points: 25
    needs: [ranked]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]
    require:
      - fact: held_behind_kernels:respond
        at_most: 0
        message: this urgent work has to wait for a bulk kernel, whatever its priority
        help: keep all of it on the urgent stream, with no wait for the bulk streams before it
      - fact: host_work_cost
        at_most: 0.05
        message: the device runs out of work while the host waits here for the request
        help: submit the bulk work first, so that it runs while the request is on its way

hints:
  - Nothing orders respond behind the bulk kernels. When all of them are ready, who goes first?
  - A priority belongs to a stream, and is fixed when the stream is made. Only setup has to change.
  - >-
    Call cudaDeviceGetStreamPriorityRange(&least, &greatest), and then
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest).

questions:
  - id: only-a-hint
    text: >-
      Kernel A is in a stream of the greatest priority, and kernel B in one of the least. B reads
      what A writes. What do the priorities guarantee?
    choices:
      - A ends before B starts.
      - If B is running when A arrives, B is stopped until A ends.
      - A's uploads overtake B's.
      - Nothing. B still needs an event, or A's stream.
