title: Checking for errors
driver: launch_errors
points: 100

criteria:
  - id: correct
    title: The output and the return value are right
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: from-cuda
    title: Every error comes from CUDA, and none is lost
    points: 20
    needs: [correct]
    require:
      - fact: avoided_failures
        at_most: 0
        message: run returns an error for {value} jobs in which no call failed
        help: launch with the job's settings as they are, and ask CUDA whether it accepted them
      - fact: lost_errors
        at_most: 0
        message: run does not return every error of a launch or of the join
        help: >-
          return what the join gives, and each launch's error: after <<<>>>, cudaGetLastError has it
  - id: overlap
    title: Checking costs no overlap
    points: 40
    needs: [from-cuda]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency,
              wrong-technique, no-overlap]

hints:
  - A launch with <<<>>> returns nothing. Where does its error go?
  - >-
    A launch that CUDA refuses never reaches the stream, so no wait will report it. The calling
    thread remembers it as its last error, from the moment that the launch returns.
  - Put TRY(cudaGetLastError()); on the line after the launch.
  - when: [early-sync]
    text: A refused launch is known at once. Only errors from inside a kernel need a wait.
  - when: [crash]
    text: Return the error from run. Do not exit, since the lab has more jobs for you.

questions:
  - id: sync-is-silent
    text: A launch asks for blocks of 2048 threads. What does the next cudaDeviceSynchronize return?
    choices:
      - cudaSuccess, since the kernel was never queued.
      - The launch's error.
      - cudaErrorNotReady.
  - id: late-error
    text: >-
      A valid launch later reads outside its buffer. cudaGetLastError, called right after the
      launch, gave cudaSuccess. Which call reports the fault?
    choices:
      - None, since the error has been cleared.
      - Only a wait for that kernel's own stream.
      - Whichever call comes after the fault, even one on another stream, and the calls after it.
