best-time:
  answer: 19
  why: >-
    calibrate runs beside the first upload, so it adds nothing: 2 ms for both, 15 ms of kernels and
    2 ms for the last download.
limit:
  answer: c
  why: >-
    The kernels are 15 of the 19 ms, and halving them gives 11.5 ms. A faster bus gives 18 ms, since
    calibrate still takes its 2. More streams or engines have nothing to do.
