enough:
  answer: c
  why: >-
    `*total += sum` is a read and then a write, and launches on different streams can come between
    each other's two steps. It is rare, so the output is nearly always right. atomicAdd makes them one
    step.
