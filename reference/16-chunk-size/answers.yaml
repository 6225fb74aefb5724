host-bound:
  answer: 112
  tolerance: 2
  why: >-
    A piece costs the host 9 microseconds, and 1000 / 9 is about 111. Past that the device waits for
    the host, and every further piece adds its 9 microseconds to the total.
