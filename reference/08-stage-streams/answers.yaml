why-events:
  answer: c
  why: >-
    A stream orders only its own operations. Here it orders chunk 0's upload before chunk 1's, which
    nothing needs, and no longer orders an upload before its kernel, which is needed.
one-engine:
  answer: [a, b]
  why: >-
    One engine makes one copy at a time, in either direction, beside the kernels. A second adds an
    upload beside a download. Two uploads gain nothing even then, since they share one direction of
    the bus. `overlab doctor` shows how many engines your GPU has.
