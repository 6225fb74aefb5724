title: Host functions
driver: consume
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: host-functions
    title: A host function hands on each chunk
    points: 25
    needs: [correct]
    require:
      - fact: unannounced_host_work
        at_most: 0
        message: the host has to wait before it can use these results, since no stream hands them on
        help: after each download, queue a function on the same stream with cudaLaunchHostFunc
  - id: overlap
    title: Consuming overlaps the device's work
    points: 35
    needs: [host-functions]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]

hints:
  - Who is the first to know that a chunk has landed? Can it be given something to do then?
  - >-
    Write a function void on_landing(void* data) that calls consume, and queue it after each
    download. It runs later, so each chunk needs its own data, alive until the join.
  - >-
    Before the loop, make a std::vector with job.chunks structs of a pointer and a count. After the
    download, fill in element c and call cudaLaunchHostFunc(streams[c], on_landing, &landed[c]).
    Keep the join, and delete the second loop.
  - when: [race, work-skipped]
    text: >-
      A host function reads its data when it runs, not when it is queued. Does the loop change or
      move that data meanwhile? Does the function come after the download, on the same stream?
  - when: [cuda-error]
    text: A host function needs no CUDA call. All that came before it in its stream is done.

questions:
  - id: holds-the-stream
    text: A host function takes 5 ms. What has to wait for it?
    choices:
      - Nothing, since it runs on the CPU.
      - The later work in its stream, and perhaps other streams' host functions.
      - The thread that queued it, inside cudaLaunchHostFunc.
  - id: more-work
    text: When a chunk lands, you want to launch another kernel, chosen by its results. How?
    choices:
      - Launch it from the host function, on the same stream.
      - Launch it from the host function, on another stream.
      - Let the host function wake a thread of your own, which launches it.
