title: Reusing buffers
driver: unpack
points: 100

criteria:
  - id: correct
    title: The output is right, and no luck is involved
    points: 40
    without: [cuda-error, empty-wait, race, unfinished-work, work-skipped, wrong-result]
  - id: budget
    title: At most 2.5 MB is pinned
    points: 15
    needs: [correct]
    require:
      - fact: pinned_bytes
        at_most: 2500000
        message: "{value} bytes are pinned, and the budget is 2.5 MB"
        help: keep a few slots, and pass every chunk through them
      - fact: managed_copies
        at_most: 0
        message: this copy uses managed memory, which gets round the budget
        help: keep a few pinned slots, and pass every chunk through them
  - id: slot-events
    title: The host waits for a slot by its event
    points: 15
    needs: [budget]
    without: [early-sync, implicit-sync, pageable-copy]
    require:
      - fact: early_stream_waits
        at_most: 0
        message: this waits for all of a stream's work, and only one slot's upload has to be over
        help: >-
          record the slot's event right after its upload, and wait for it with cudaEventSynchronize
          when the slot comes round again
  - id: overlap
    title: Unpacking overlaps the device's work
    points: 30
    needs: [slot-events]
    without: [default-stream, false-dependency, wrong-technique, no-overlap]

hints:
  - Chunk 3 unpacks into the buffer that chunk 0 uploads from. Who knows that this upload is over?
  - >-
    The one who must wait is the host, so cudaStreamWaitEvent is of no use here. Mark the end of
    each upload with the slot's own event.
  - >-
    Add a cudaEvent_t to Slot. Call cudaEventRecord(slot.event, slot.stream) after the upload, and
    cudaEventSynchronize(slot.event) before unpack.

questions:
  - id: disable-timing
    text: Why create a slot's event with cudaEventDisableTiming?
    choices:
      - The event takes no timestamp, which makes it cheaper to record and wait for.
      - A wait for the event never times out.
      - An event with timing cannot order anything.
  - id: blocking-sync
    text: What does cudaEventBlockingSync change?
    choices:
      - Recording the event makes the host wait.
      - The event holds up every stream.
      - A thread in cudaEventSynchronize sleeps instead of spinning.
