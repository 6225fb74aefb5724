title: Managed memory and prefetches
points: 100

program:
  usage: N SEGMENT
  cases:
    - {id: large, arguments: 4194304 524288, speed: true}
    - {id: ragged, arguments: 100003 7001}
  answer:
    checker: managed-prefetch.cpp
    random_inputs: floats

criteria:
  - id: correct
    title: The roots are right, and the host waits before it reads them
    points: 20
    cases: [large]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: ragged
    title: So they are when the last segment is short
    points: 10
    cases: [ragged]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: managed
    title: Both arrays stay in managed memory, and no call fails
    points: 5
    needs: [correct]
    without: [crash, cuda-error]
    require:
      - fact: managed_bytes
        at_least: 33554432
        message: the kernels work on {value} bytes of managed memory, and x and y have 33554432
        help: keep x and y in two arrays from cudaMallocManaged, and move them with prefetches
  - id: ahead
    title: The pages are on the device before their kernel starts
    points: 20
    needs: [managed]
    require:
      - fact: faulted_bytes
        at_most: 262144
        code: page-migration
        message: this kernel faults on {value} bytes that no prefetch has brought before it starts
        help: >-
          prefetch its part of x, and of y too, to the device: after the host has filled them, before
          the launch, and on the kernel's own stream
  - id: back
    title: The results are on the host before it reads them
    points: 15
    needs: [managed]
    require:
      - fact: unfetched_bytes
        at_most: 262144
        code: page-migration
        message: "{value} bytes of this kernel's results stay on the device until the host faults on them"
        help: >-
          prefetch its part of y to cudaCpuDeviceId: after the launch, and on the kernel's own stream
  - id: overlap
    title: Prefetches and kernels overlap
    points: 30
    needs: [ahead, back]
    require:
      - fact: prefetched_bytes
        at_least: 8388608
        message: the prefetches before this kernel move only {value} bytes, since the pages are there already
        help: >-
          an earlier launch has brought them over: drop it, or prefetch x and y back to the host
          after it
    scale:
      fact: model_overlap
      from: 0.1
      to: 0.75
      message: your overlap is {value}, where 1 is a pipeline of four equal pieces

hints:
  - >-
    A launch returns at once, and no copy makes the host wait here. Mend that first. Then ask, for x
    and for y, who touched its pages last and who will next.
  - >-
    Treat a prefetch as you would an asynchronous copy. Each segment needs three: x and y to the
    device before its kernel, and y to the host after it, all on the kernel's stream.
  - >-
    Create four streams. For the segment at `first`, with count = min(SEGMENT, N - first), call
    prefetch(x + first, count, 0, stream), the same for y, launch on that stream, and call
    prefetch(y + first, count, cudaCpuDeviceId, stream). Call cudaDeviceSynchronize after the loop.

questions:
  - id: faults
    text: >-
      The host has filled x and y, of 12 MB each. A kernel reads x and writes y, with no prefetch.
      Faults move 2 MB in a millisecond, and the arithmetic takes no time. How long does the kernel run?
    unit: ms
