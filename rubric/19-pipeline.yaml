title: The whole pipeline
driver: amplify
points: 100

# Uploads that wait for calibrate cost 10%, and the event is there to avoid that.
thresholds: {chain_cost: 0.08}

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: pinned
    title: The job's buffers are pinned
    points: 5
    needs: [correct]
    without: [pageable-copy]
    require:
      - fact: pageable_buffers
        at_most: 0
        code: pageable-copy
        message: this copy's host buffer is pageable
        help: allocate all three with cudaMallocHost, or register them
  - id: non-blocking
    title: All the work is on non-blocking streams
    points: 5
    needs: [correct]
    without: [default-stream]
    require:
      - fact: blocking_stream_operations
        at_most: 0
        message: "{value} operations are on the null stream, or on streams that it can hold up"
        help: create streams with cudaStreamCreateWithFlags and cudaStreamNonBlocking
  - id: one-join
    title: No wait holds back work that could have started
    points: 5
    needs: [correct]
    without: [early-sync, implicit-sync]
  - id: event-edge
    title: amplify follows calibrate on the device, with no host wait
    points: 10
    needs: [one-join]
    require:
      - fact: host_ordered_kernels
        at_most: 0
        message: the host waits for calibrate here, before it submits amplify
        help: >-
          take this wait out; all that is needed is an event after calibrate, which each chunk's
          stream waits for
  - id: overlap
    title: Copies and kernels overlap
    points: 10
    needs: [pinned, event-edge]
    without: [false-dependency, wrong-technique, no-overlap]

hints:
  - Draw the eleven operations, and only the edges that the data needs. That drawing is the answer.
  - >-
    Go in this order, and check after each step: pin the buffers (lab 2), move the sync (lab 1),
    add the streams (labs 4 and 5), and put back the one edge that this takes away (lab 3).
  - >-
    Give the gains a stream, and record an event in it after calibrate. Give each chunk a stream
    with its upload, a wait for that event, amplify and its download. Wait for all at the end.
  - when: [false-dependency]
    text: Only amplify needs the gains. Does an upload wait for them too?
  - when: [race]
    text: On the default stream, amplify followed calibrate for free. Now you have to ask for that.

questions:
  - id: best-time
    text: >-
      Say that calibrate takes 2 ms, and a chunk 2 ms to upload, 5 ms in amplify and 2 ms to
      download. How long does the best pipeline of three chunks take?
    unit: ms
    points: 5
  - id: limit
    text: Which change would shorten that pipeline most?
    choices:
      - Twice as many streams.
      - A bus that is twice as fast.
      - An amplify that is twice as fast.
      - Twice as many copy engines.
    points: 5

manual:
  - id: writeup
    title: The write-up says where the syncs are, what the timelines show and what limits the gain
    points: 15
    file: writeup.md
