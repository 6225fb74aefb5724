title: Pinned memory
driver: transform
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: async-copies
    title: No copy makes the host wait
    points: 15
    needs: [correct]
    without: [pageable-copy, implicit-sync]
  - id: pinned
    title: Both of the job's buffers are pinned
    points: 15
    needs: [async-copies]
    require:
      - fact: pageable_buffers
        at_most: 0
        message: "{value} of the job's host buffers are not pinned when run begins"
        help: pin job.input and job.output themselves, in setup, and copy straight from and to them
  - id: released
    title: All pinned memory is released
    points: 10
    needs: [pinned]
    without: [leak]
    require:
      - fact: leaked_pinned
        at_most: 0
        code: leak
        message: this memory is still pinned after teardown
        help: pair cudaMallocHost with cudaFreeHost, and cudaHostRegister with cudaHostUnregister
  - id: overlap
    title: Copies and kernels overlap
    points: 20
    needs: [pinned]
    without: [early-sync, default-stream, false-dependency, wrong-technique, no-overlap]

hints:
  - Nothing in run is wrong. Look at where the two host buffers come from.
  - >-
    A copy is only asynchronous when its host side is pinned. That holds for downloads as much as
    for uploads, so both buffers have to change.
  - >-
    In setup, use cudaMallocHost(&job.input, bytes), and the same for job.output. In teardown,
    replace each std::free with cudaFreeHost.
  - when: [crash, cuda-error, leak]
    text: >-
      Check that teardown matches setup. Memory from cudaMallocHost goes to cudaFreeHost, never to
      free or cudaFree. Registered memory goes to cudaHostUnregister first, and then to free.

questions:
  - id: dma
    text: Why can a copy engine not use pageable memory?
    choices:
      - Pageable memory is made of slower chips.
      - The operating system may move or swap out its pages while the engine is using them.
      - It is not aligned to 256 bytes.
      - It may only be read by one thread at a time.
  - id: fast-return
    text: A call to cudaMemcpyAsync returns in 5 microseconds. What does that prove?
    choices:
      - The copy has finished.
      - The copy has begun.
      - The copy overlaps a kernel.
      - Only that the host was not kept waiting.
