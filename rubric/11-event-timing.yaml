title: Timing with events
driver: timing
points: 100

# Waiting is part of timing, so nothing here is judged for speed.
thresholds: {model_overlap: 0, measured_overlap: 0, wait_cost: 100, chain_cost: 100}

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: events
    title: Events time each kernel, and are read afterwards
    points: 30
    needs: [correct]
    require:
      - fact: timed_launches:divergent
        at_least: 1
        message: no pair of events times this kernel, and this kernel only
        help: &enclose >-
          record an event on the kernel's stream right before it and another right after it, and
          read them with cudaEventElapsedTime
      - fact: timed_launches:branch_free
        at_least: 1
        message: no pair of events times this kernel, and this kernel only
        help: *enclose
      - fact: early_time_reads
        at_most: 0
        code: cuda-error
        message: this comes before the device has reached the event, and gives cudaErrorNotReady
        help: read the time after a wait that covers the later event
  - id: times
    title: The reported times match the trace
    points: 30
    needs: [events]
    require:
      - fact: reported_time:divergent
        at_least: 0.75
        at_most: 1.33
        message: the time reported for divergent is {value} times what the trace shows
        help: &report >-
          in every run, give report_times the milliseconds from the event right before each kernel
          to the event right after it
      - fact: reported_time:branch_free
        at_least: 0.75
        at_most: 1.33
        message: the time reported for branch_free is {value} times what the trace shows
        help: *report

hints:
  - When the line after a launch runs, how far has the kernel got? And an event recorded after it?
  - >-
    Only the device knows when a kernel starts and ends. Put an event on each side of each kernel,
    on the same stream, and read the times after the host has waited for the last.
  - >-
    Create a third event. Record start, launch divergent, record middle, launch branch_free, record
    stop. After cudaStreamSynchronize, call cudaEventElapsedTime on start and middle, then on middle
    and stop.

questions:
  - id: cpu-clock
    text: >-
      The CPU's clock, read just before and just after the launch of a 2 ms kernel, shows 0.005 ms.
      What did it measure?
    choices:
      - The kernel, which the device ran faster than expected.
      - The time that the host took to queue the kernel.
      - The time until the kernel's first block started.
  - id: why-events
    text: >-
      With cudaDeviceSynchronize before each reading, the CPU's clock comes close. Why are events
      still better?
    choices:
      - They count only the kernel's own instructions, whatever else the device is doing.
      - They make the kernel start sooner.
      - The device stamps them in stream order, so the host need not stop to take a time.
