title: Halo
points: 100

program:
  usage: N CHUNK
  cases:
    - {id: large, arguments: 8388608 1048576, speed: true}
    - {id: ragged, arguments: 490009 70001}
    - {id: small, arguments: 100 256}
  answer:
    checker: halo.cpp
    random_inputs: floats

criteria:
  - id: correct
    title: The means are right at every border, and no luck is involved
    points: 30
    cases: [large]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: ragged
    title: So they are when the last chunk is shorter than the halo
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
    Which inputs does the first result of chunk 1 read, and which does its last? Who uploads those,
    and what makes chunk 1's kernel wait for them?
  - >-
    A chunk's kernel needs three uploads: its own and both neighbours'. Record an event after each
    upload. A wait binds to the record that has been made by then, so the next chunk's upload must be
    submitted before this chunk's kernel.
  - >-
    Use two loops. The first uploads chunk i on streams[i] and records uploaded[i] there. The second
    makes streams[i] wait for uploaded[i - 1] and uploaded[i + 1], where those exist, and then
    launches and downloads as before.
  - when: [empty-wait]
    text: >-
      The host has not reached the next chunk's record when it makes this wait, so the wait does
      nothing. Submit that upload and its record first.

questions:
  - id: lag
    text: >-
      Each of 8 chunks takes 1 ms to go up and 1 ms to come down, and the kernel takes no time. Each
      kernel waits for the whole upload of both neighbours. How long does the pipeline take?
    unit: ms
