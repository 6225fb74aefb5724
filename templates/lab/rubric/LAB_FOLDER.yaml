title: LAB_NAME
driver: LAB_NAME
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: overlap
    title: Copies and kernels overlap
    points: 50
    needs: [correct]
    without: [pageable-copy, implicit-sync, early-sync, default-stream, false-dependency, wrong-technique, no-overlap]
  - id: reuse
    title: Streams are made once
    points: 10
    needs: [overlap]
    require:
      - fact: streams_created_in_run # `overlab facts` lists the others
        at_most: 0
        message: run makes {value} streams each time that it is called
        help: make them in setup

hints:
  - Which of chunk 1's operations use anything of chunk 0's?
  - Operations in one stream run one after another, whether or not they need to.
  - Make a stream for each chunk in setup, and put the chunk's four operations in it.
  - when: [race]
    text: A chunk's kernel needs both of its uploads. Keep them in its stream.

questions:
  - id: pipelined
    text: >-
      A chunk takes 1 ms for each upload, 3 ms in the kernel and 1 ms to download. How long do four
      chunks take as a pipeline?
    unit: ms
