faults:
  answer: 12
  why: >-
    The kernel needs the pages that it writes as much as those that it reads, so both arrays fault
    over: 24 MB at 2 MB a millisecond. A profiler shows all of that as the kernel's own time.
