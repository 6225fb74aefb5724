serial:
  answer: 27
  why: Each chunk takes 2 + 5 + 2 = 9 ms, and there are three.
pipelined:
  answer: 19
  why: >-
    The kernels run back to back for 15 ms, and hide every copy but the first upload and the last
    download: 2 + 15 + 2. A pipeline goes at the pace of its slowest stage.
