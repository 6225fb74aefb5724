title: Larger than memory
points: 100

program:
  usage: WIDTH HEIGHT
  cases:
    - {id: large, arguments: 4096 2048, speed: true}
    - {id: ragged, arguments: 2311 1009}
    - {id: small, arguments: 33 5}
  answer:
    checker: larger-than-memory.cpp
    random_inputs: floats

thresholds: {model_overlap: 0.9}

criteria:
  - id: correct
    title: The image is right, and no luck is involved
    points: 20
    cases: [large]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: ragged
    title: So it is at an odd width and height
    points: 10
    cases: [ragged]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: small
    title: So it is when the image is smaller than one tile
    points: 5
    cases: [small]
    without: [empty-wait, race, unfinished-work, wrong-result]
  - id: clean
    title: No call fails, and the program ends normally
    points: 5
    needs: [correct]
    without: [crash, cuda-error]
  - id: budget
    title: The program never holds more than 16 MiB of device memory
    points: 25
    cases: [large]
    needs: [correct]
    require:
      - fact: device_bytes
        at_most: 16777216
        message: the program holds {value} bytes of device memory at once, and may have 16777216
        help: >-
          allocate a few slots that fit the budget together, halos included, and copy the image
          through them in tiles
  - id: speed
    title: The image passes through at nearly the speed of the bus
    points: 35
    cases: [large]
    needs: [budget]
    scale:
      fact: model_ms
      from: 1.35
      to: 0.9
      reference: 0.742
      message: your predicted time is {value} ms, and the time to beat is the reference's {reference} ms

hints:
  - >-
    The kernel does not know that it has the whole image. What would it compute if you gave it a band
    of rows, and which rows of that would be wrong?
  - >-
    Upload a tile with one more row above and below, where the image has them, blur all of that, and
    download only the tile's own rows. One slot of an input and an output buffer fits the budget, and
    makes every tile wait for the last. How many slots let a tile go up while another comes down?
  - >-
    Allocate three slots of 128 + 2 rows in and out, with a stream each. Give tile i to slot i % 3.
    The stream's own order keeps the next tile out of a slot until the last has come down, so the
    host waits only once, at the end.
  - when: [wrong-result]
    text: >-
      Follow the second tile on paper. Which row of the image is the first in its slot, and so at
      which row of the slot does its download start? The first tile has no row above it.

questions:
  - id: slots
    text: >-
      Each of 16 tiles takes 1 ms to go up and 1 ms to come down, and the kernel takes no time. How
      long do they take through two slots, with a stream each?
    unit: ms
