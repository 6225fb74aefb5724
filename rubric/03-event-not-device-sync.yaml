title: An event, not a device sync
driver: weights
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: device-edge
    title: score follows prepare on the device, with no host wait
    points: 30
    needs: [correct]
    require:
      - fact: host_ordered_kernels
        at_most: 0
        message: the host waits for prepare here, before it submits score
        help: >-
          take this wait out; all that is needed is an event after prepare, which each chunk's
          stream waits for
  - id: overlap
    title: The rows upload while prepare runs
    points: 30
    needs: [device-edge]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]

hints:
  - A chunk is three operations. Which of them reads the weights?
  - >-
    It takes two calls: cudaEventRecord marks the point in weights_stream at which the weights are
    ready, and cudaStreamWaitEvent makes another stream wait for that point.
  - >-
    Replace the first sync with cudaEventRecord(event, weights_stream). In the loop, put
    cudaStreamWaitEvent(stream, event) between the upload and score.
  - when: [false-dependency]
    text: A wait holds back all that follows it in its stream. Does the upload have to follow it?
  - when: [race, empty-wait]
    text: >-
      Record the event after the launch of prepare and before any wait for it, and make sure that
      every chunk's stream waits.

questions:
  - id: stream-sync
    text: How does cudaStreamSynchronize(weights_stream) differ from cudaDeviceSynchronize()?
    choices:
      - It stops that stream, and lets the host go on.
      - It stops the other streams until that one is empty.
      - It stops the host just the same, but only until that one stream is empty.
      - It does not differ.
