#include "app/student/workspace/explanations.h"

#include <array>

namespace overlab::workspace {
namespace {

// In the order of Code.
constexpr auto explanations = std::to_array<Explanation>({
    {"the solution did not build",
     "nvcc refused the file. In a lab that has a lab.h, it may also lack one of setup, run and "
     "teardown, or define main, which that lab supplies. Start with the first error: later ones "
     "often follow from it.",
     R"(void run(Job& job) {        // not the run that lab.h declares
  cudaStreamSync(stream);   // no such function
})",
     R"(void run(const Job& job) {
  cudaStreamSynchronize(stream);
})"},

    {"a function that solutions may not use",
     "A solution shares a process with the code that records it, so it may not start programs, "
     "load libraries or call the profiler. No lab needs them. For work on the host, use a thread.",
     R"(if (fork() == 0) submit(second_half);)",
     R"(std::thread helper(submit, second_half);
helper.join();)"},

    {"the solution died or exited",
     "It got a signal, or threw an exception that nothing caught. Where the lab supplies main, "
     "calling exit counts too. The usual causes are reading device memory on the host, an index "
     "past the end of an array, free on pinned memory, and a global that still has its value from "
     "the last job. `overlab build` makes a program that a debugger can run.",
     R"(cudaMalloc(&device, bytes);
device[0] = 1;              // the host cannot touch device memory)",
     R"(cudaMalloc(&device, bytes);
host[0] = 1;
cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream);)"},

    {"the solution ran too long",
     "It did not return in time, or it made calls or printed without end. Look for a loop whose "
     "condition cannot change, and for a wait on something that has not been submitted.",
     R"(cudaError_t state = cudaStreamQuery(stream);
while (state == cudaErrorNotReady) do_host_work();   // never asks again)",
     R"(while (cudaStreamQuery(stream) == cudaErrorNotReady) do_host_work();)"},

    {"a call or a launch failed",
     "CUDA reports a failure only to code that asks, and the work is simply not done. A launch "
     "returns nothing: cudaGetLastError tells whether it was accepted, and the next wait tells "
     "whether it ran. overlab reports the failure whether or not you checked.",
     R"(kernel<<<1, n, 0, stream>>>(data, n);   // a block has at most 1024 threads)",
     R"(kernel<<<(n + 255) / 256, 256, 0, stream>>>(data, n);
if (cudaGetLastError() != cudaSuccess) report_failure();)"},

    {"a wait on an event that was not yet recorded",
     "A wait binds to the event's latest record at the moment of the call. With no record it waits "
     "for nothing and reports no error, and a record that comes later does not change that.",
     R"(cudaStreamWaitEvent(b, ready);          // nothing to wait for yet
produce<<<grid, block, 0, a>>>(data);
cudaEventRecord(ready, a);
consume<<<grid, block, 0, b>>>(data);)",
     R"(produce<<<grid, block, 0, a>>>(data);
cudaEventRecord(ready, a);
cudaStreamWaitEvent(b, ready);
consume<<<grid, block, 0, b>>>(data);)"},

    {"two accesses to the same bytes, one a write, in no order",
     "Operations in different streams run in any order, whichever was submitted first; so do a "
     "copy in flight and the host's writes to its buffer. The answer is often right all the same, "
     "which proves nothing. Put both in one stream, or order them with an event.",
     R"(kernel<<<grid, block, 0, a>>>(data, n);
cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, b);)",
     R"(kernel<<<grid, block, 0, a>>>(data, n);
cudaEventRecord(computed, a);
cudaStreamWaitEvent(b, computed);
cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, b);)"},

    {"the host went on before it knew that the work was done",
     "run returned, the program ended, or a buffer was released, while an operation might still "
     "have been using it. "
     "Only a wait or a successful query tells the host that work is done. Sleeping does not, nor "
     "does destroying the stream, nor waiting for another stream.",
     R"(cudaMemcpyAsync(left, one, bytes, cudaMemcpyDeviceToHost, a);
cudaMemcpyAsync(right, two, bytes, cudaMemcpyDeviceToHost, b);
cudaStreamSynchronize(b);               // says nothing about a)",
     R"(cudaMemcpyAsync(left, one, bytes, cudaMemcpyDeviceToHost, a);
cudaMemcpyAsync(right, two, bytes, cudaMemcpyDeviceToHost, b);
cudaStreamSynchronize(a);
cudaStreamSynchronize(b);)"},

    {"some input did not reach the output through the lab's kernel",
     "Every element must be uploaded, processed by the lab's kernel and downloaded, in every run. "
     "Most often a division rounded down: the last elements have no chunk, or no thread.",
     R"(const int count = n / chunks;           // drops the remainder
kernel<<<count / 256, 256, 0, stream>>>(data + c * count, count);)",
     R"(const int first = 1LL * n * c / chunks;
const int count = 1LL * n * (c + 1) / chunks - first;
kernel<<<(count + 255) / 256, 256, 0, stream>>>(data + first, count);)"},

    {"the output is not the expected one",
     "The finding says what is wrong, most often by the first wrong element. One that was never "
     "written points to a size or an offset; a stale one, to data left from an earlier run. Copies "
     "count in bytes, and pointers in elements. A whole program's copies and launches may be "
     "repeated on random inputs, so its own check can pass where the lab's does not.",
     R"(cudaMemcpyAsync(host + first, data, count,
                cudaMemcpyDeviceToHost, stream);)",
     R"(cudaMemcpyAsync(host + first, data + first, count * sizeof(float),
                cudaMemcpyDeviceToHost, stream);)"},

    {"an asynchronous copy used pageable memory",
     "A copy engine needs memory that the operating system will not move. Memory from malloc, new "
     "or std::vector goes through a staging buffer instead: the copy is several times slower, and "
     "the host waits for it. Allocate with cudaMallocHost, or pin what you have with "
     "cudaHostRegister.",
     R"(host = static_cast<float*>(malloc(bytes));
cudaMemcpyAsync(data, host, bytes, cudaMemcpyHostToDevice, stream);)",
     R"(cudaMallocHost(&host, bytes);           // release it with cudaFreeHost
cudaMemcpyAsync(data, host, bytes, cudaMemcpyHostToDevice, stream);)"},

    {"a call that is not a wait made the host wait",
     "cudaMemcpy, cudaMemcpyToSymbol, cudaFree, cudaFreeHost and cudaHostUnregister can each hold "
     "the host until earlier work is done, and meanwhile it submits nothing. Move such a call out "
     "of the pipeline, or use its stream-ordered form.",
     R"(cudaMalloc(&scratch, bytes);
kernel<<<grid, block, 0, stream>>>(scratch, n);
cudaFree(scratch);                      // waits for the whole device)",
     R"(cudaMallocAsync(&scratch, bytes, stream);
kernel<<<grid, block, 0, stream>>>(scratch, n);
cudaFreeAsync(scratch, stream);)"},

    {"a host wait holds back work that did not need it",
     "While the host waits, or polls, it submits nothing, so all that comes after the wait starts "
     "late. A stream keeps its own operations in order without the host's help. Wait where the "
     "host reads a result; where only the device needs the order, use an event.",
     R"(kernel<<<grid, block, 0, a>>>(left, n);
cudaStreamSynchronize(a);               // the next launch does not need it
kernel<<<grid, block, 0, b>>>(right, n);
cudaStreamSynchronize(b);)",
     R"(kernel<<<grid, block, 0, a>>>(left, n);
kernel<<<grid, block, 0, b>>>(right, n);
cudaStreamSynchronize(a);
cudaStreamSynchronize(b);)"},

    {"work on the null stream held up other streams",
     "A call that names no stream uses the null stream. Its operation waits for all earlier work "
     "in streams from cudaStreamCreate, and their later work waits for it; the host goes on. Name "
     "the stream. Making the others non-blocking only removes the order, and may leave a race.",
     R"(cudaMemsetAsync(data, 0, bytes);        // the stream defaults to 0
kernel<<<grid, block>>>(data, n);       // and so does this one)",
     R"(cudaMemsetAsync(data, 0, bytes, stream);
kernel<<<grid, block, 0, stream>>>(data, n);)"},

    {"independent work is chained",
     "Operations that share no data were put in order anyway: by one stream, by an event that "
     "nothing needs, or by one buffer that every chunk must take its turn with. Give independent "
     "work its own stream and its own memory. Two of each are often enough.",
     R"(cudaMemcpyAsync(next, host, bytes, cudaMemcpyHostToDevice, a);
kernel<<<grid, block, 0, a>>>(current, n);   // does not read next)",
     R"(cudaMemcpyAsync(next, host, bytes, cudaMemcpyHostToDevice, a);
kernel<<<grid, block, 0, b>>>(current, n);)"},

    {"managed memory was moved on demand",
     "A page of managed memory lives on the host or on the device. Whoever touches it on the other "
     "side faults, and waits while the driver moves it. That is far slower than a copy, and it "
     "counts as the kernel's time. A prefetch moves the pages in one go, in a stream's order.",
     R"(cudaMallocManaged(&data, bytes);
fill(data, n);                          // the pages are on the host now
kernel<<<grid, block, 0, stream>>>(data, n);)",
     R"(fill(data, n);
const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
cudaMemPrefetchAsync(data, bytes, gpu, 0, stream);
kernel<<<grid, block, 0, stream>>>(data, n);)"},

    {"the result is reached without what the lab teaches",
     "The answer may be right, and even fast, but each lab teaches one way of getting there, and "
     "its rubric checks for it. A lab may ask that the device make an order, with an event, and "
     "not the host; that a graph be built once and launched in every run; that a host function, a "
     "query or a priority be used; or that streams and pinned memory stay within a budget. The "
     "examples are of the first two.",
     R"(produce<<<grid, block, 0, a>>>(data);   // in a lab on events
cudaStreamSynchronize(a);
consume<<<grid, block, 0, b>>>(data);

void run(const Job& job) {              // in a lab on graphs
  cudaGraphInstantiate(&exec, capture(job));
  cudaGraphLaunch(exec, stream);
})",
     R"(produce<<<grid, block, 0, a>>>(data);
cudaEventRecord(ready, a);
cudaStreamWaitEvent(b, ready);
consume<<<grid, block, 0, b>>>(data);

void setup(Job& job) { cudaGraphInstantiate(&exec, capture(job)); }
void run(const Job& job) { cudaGraphLaunch(exec, stream); })"},

    {"the order allowed overlap, and it did not happen",
     "Nothing chains the operations, and the device can overlap them, but each had finished before "
     "the host submitted the next. Look for what the host does between its calls: computing, "
     "printing, allocating, sleeping. Do that before or after, and submit without a pause. For a "
     "whole program the finding gives the reason that fits: such a pause, lazy loading, a single "
     "copy engine, or work that is too short to matter.",
     R"(for (int c = 0; c < chunks; ++c) {
  submit(c);
  write_log(c);                         // takes longer than the chunk
})",
     R"(for (int c = 0; c < chunks; ++c) submit(c);
for (int c = 0; c < chunks; ++c) write_log(c);)"},

    {"something was not released",
     "Memory, a stream, an event or a graph outlived teardown. Leaked pinned memory is the worst, "
     "since the whole machine loses the use of it. Release each thing with the call that matches "
     "how it was made.",
     R"(cudaHostRegister(host, bytes, cudaHostRegisterDefault);
free(host);                             // it is still registered)",
     R"(cudaHostRegister(host, bytes, cudaHostRegisterDefault);
cudaHostUnregister(host);
free(host);)"},
});
static_assert(explanations.size() == static_cast<std::size_t>(Code::leak) + 1);

}  // namespace

Explanation explain(Code code) { return explanations.at(static_cast<std::size_t>(code)); }

}  // namespace overlab::workspace
