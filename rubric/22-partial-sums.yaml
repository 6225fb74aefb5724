title: Partial sums
points: 100

program:
  usage: N CHUNK
  cases:
    - {id: large, arguments: 8388608 1048576, speed: true}
    - {id: ragged, arguments: 100003 7001}
    - {id: small, arguments: 100 256}
  answer:
    checker: partial-sums.cpp
    random_inputs: floats

criteria:
  - id: correct
    title: The squares and their total are right, and no luck is involved
    points: 30
    cases: [large]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: ragged
    title: So they are when the last chunk is short
    points: 20
    cases: [ragged]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: small
    title: So they are when N is less than one chunk
    points: 5
    cases: [small]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: clean
    title: No call fails, and the program ends normally
    points: 5
    needs: [correct]
    without: [crash, cuda-error]
  - id: overlap
    title: Copies and kernels overlap
    points: 40
    cases: [large]
    needs: [correct]
    scale:
      fact: model_overlap
      from: 0.1
      to: 0.75
      message: your overlap is {value}, where 1 is a pipeline of four equal pieces

hints:
  - >-
    List the buffers that chunk 0's two kernels write, and then chunk 1's. Which are on both lists?
  - >-
    Chunks on one stream take turns, so they can share a scratch buffer and a total. Chunks on
    different streams cannot. Or let every block add its sum to one total with atomicAdd: two atomic
    updates do not race.
  - >-
    Allocate a scratch buffer and a total for each stream, and set all the totals to 0 before the
    loop. Give chunk i those of stream i % 4. After cudaDeviceSynchronize, download the four totals
    and add them up.
  - when: [wrong-result]
    text: >-
      Is each square counted exactly once in what comes down? Check that every total starts at 0, and
      that every one of them is downloaded or added to one that is.

questions:
  - id: enough
    text: >-
      Each stream gets a scratch buffer of its own, and add_up still does `*total += sum` on the one
      total. Is the program right?
    choices:
      - Yes, since the order of additions does not matter.
      - Yes, since only one thread of each launch writes the total.
      - No, since two launches can read the same old total, and then one sum is lost.
