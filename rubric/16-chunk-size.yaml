title: How big is a chunk?
driver: transform
points: 100

# Recording slows every call, and by how much depends on the machine, so only the model judges.
thresholds: {measured_overlap: 0}

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: overlap
    title: Copies and kernels overlap
    points: 20
    needs: [correct]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]
  - id: near-best
    title: The pieces take near the model's best time
    points: 25
    needs: [overlap]
    require:
      - fact: time_of_pieces
        at_most: 1.13
        message: cut like this, the job takes {value} ms on the model device, whose best is 1.03 ms
        help: >-
          large pieces leave the first upload and the last download with nothing beside them, and
          small ones finish faster than the host submits them; --html plots the time
  - id: few-streams
    title: At most 32 streams are used
    points: 15
    needs: [correct]
    require:
      - fact: streams_used
        at_most: 32
        message: the work is spread over {value} streams, and a few keep the device as busy
        help: take a handful of streams in turn

hints:
  - How long does the kernel of one 4096-element piece run, and how long do its three calls take?
  - >-
    With k pieces the device needs about 1.0 + 1.34 / k ms, and the host 0.009 * k ms. The job takes
    the longer of the two.
  - Set piece to 512 * 1024, which makes 16 pieces, and most_streams to 4.

questions:
  - id: host-bound
    text: >-
      The kernels take 1.0 ms in all, a piece takes three calls, and a call takes 3 microseconds.
      From how many pieces on does submitting take longer than the kernels?
    unit: pieces
