cpu-clock:
  answer: b
  why: >-
    A launch returns as soon as the kernel is queued. It may not even have started, so this figure
    is the same for a kernel of any length.
why-events:
  answer: c
  why: >-
    The waits drain the device, which changes the program being measured, and they add the host's
    own delays. Events do neither. They still take in any other work that competes for the device
    between them.
