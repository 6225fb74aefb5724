flat-line:
  answer: [a, b, c]
  why: >-
    Each of the first three adds an order that the work does not need. Priorities only choose
    between kernels that are ready at the same time.
who-waits:
  answer: b
  why: >-
    The barrier is on the device, between the null stream and the blocking streams. The launch
    returns at once, like any other, and non-blocking streams take no part.
