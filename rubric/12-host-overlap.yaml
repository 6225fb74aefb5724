title: Working while you wait
driver: background
points: 100

# The overlap here is the host's with the device, and the facts below judge it.
thresholds: {measured_overlap: 0}

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: asynchronous
    title: Submitting the work does not hold up the host
    points: 10
    needs: [correct]
    without: [pageable-copy, implicit-sync, default-stream, false-dependency]
  - id: busy
    title: The host works for as long as the kernel runs
    points: 35
    needs: [asynchronous]
    without: [early-sync]
    require:
      - fact: kernels_worked_through
        at_least: 0.75
        code: early-sync
        message: the host does not keep taking steps until a query says that the kernel is done
        help: >-
          take a step each time that cudaStreamQuery or cudaEventQuery gives cudaErrorNotReady; no
          fixed count fits every device
  - id: prompt
    title: The host stops soon after the device does
    points: 15
    needs: [busy]
    require:
      - fact: host_work_without_asking
        at_most: 8
        message: the host takes {value} steps in a row without finding the device still busy
        help: ask after every step or every few, and stop as soon as the work is done

hints:
  - All three calls return long before their work is done. What could the CPU do from then on?
  - >-
    Moving the loop above the wait helps, but 30 is a guess. cudaStreamQuery tells you whether the
    stream is done, and returns at once either way.
  - >-
    Replace the wait and the loop with one line: while cudaStreamQuery(stream) == cudaErrorNotReady,
    call background_step().
  - when: [unfinished-work]
    text: run may return only after a query has said cudaSuccess for the download, or after a wait.

questions:
  - id: not-ready
    text: cudaStreamQuery gives cudaErrorNotReady. What has gone wrong?
    choices:
      - The stream was never created.
      - Nothing. The stream still has work in it.
      - The device is too busy to answer.
  - id: total
    text: >-
      The device's work takes 3 ms. The host submits it in no time, does 2 ms of work of its own,
      and then waits for the device. How long does all that take?
    unit: ms
