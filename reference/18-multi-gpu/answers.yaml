shared-link:
  answer: b
  why: >-
    A pipeline goes at the pace of its slowest stage, and a shared link is a stage that the second
    GPU does not double. One thread is enough, since it only submits.
