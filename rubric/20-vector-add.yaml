title: Vector add
points: 100

program:
  usage: N SEGMENT
  cases:
    - {id: large, arguments: 4194304 524288, speed: true}
    - {id: ragged, arguments: 1000003 70001}
    - {id: small, arguments: 100 256}
  answer:
    checker: vector-add.cpp
    random_inputs: floats

criteria:
  - id: correct
    title: The sums are right when SEGMENT divides N, and no luck is involved
    points: 30
    cases: [large]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: ragged
    title: So they are when the last segment is short
    points: 20
    cases: [ragged]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: small
    title: So they are when N is less than one segment
    points: 5
    cases: [small]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: clean
    title: No call fails, and the program ends normally
    points: 5
    needs: [correct]
    without: [crash, cuda-error]
  - id: overlap
    title: Copies and kernels overlap
    points: 40
    cases: [large]
    needs: [correct]
    scale:
      fact: model_overlap
      from: 0.1
      to: 0.75
      message: your overlap is {value}, where 1 is a pipeline of four equal pieces

hints:
  - >-
    Three things must change: the memory that the host's arrays are in, the size of each copy and
    launch, and the stream that each goes to.
  - >-
    Loop over the segments. One that starts at `first` has min(SEGMENT, N - first) elements. Give its
    two uploads, its kernel and its download to one stream, and add `first` to all six pointers.
  - >-
    Allocate with cudaMallocHost, create four streams, use streams[i % 4] for segment i with
    cudaMemcpyAsync, and call cudaDeviceSynchronize once, after the loop.
  - when: [wrong-result]
    text: >-
      Work through N = 10 and SEGMENT = 4 on paper. Which elements does each copy move, and which
      does each launch compute?

questions:
  - id: best
    text: >-
      Each array takes 10 ms to copy, and the kernel takes no time. Serially that is 30 ms. What time
      do many small segments come close to, with an engine for each direction?
    unit: ms
