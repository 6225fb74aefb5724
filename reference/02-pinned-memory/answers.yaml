dma:
  answer: b
  why: >-
    The engine works on physical addresses, with no help from the CPU, so the pages must stay where
    they are until it is done. Pinning is that promise.
fast-return:
  answer: d
  why: >-
    The call only puts the copy in a queue. It may sit there behind other work and then run alone.
    Only the device's timeline shows whether it overlapped anything.
