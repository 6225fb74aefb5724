// Two processes share an event, and the one that should record it does not.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common.h"

/// Records the event that comes through the socket, and then says so.
int child(int socket, bool records) {
  warm_up();
  cudaIpcEventHandle_t handle;
  cudaEvent_t event;
  if (read(socket, &handle, sizeof handle) != sizeof handle) return 1;
  cudaIpcOpenEventHandle(&event, handle);
  if (records) cudaEventRecord(event, new_stream());
  cudaDeviceSynchronize();
  return write(socket, "!", 1) == 1 ? 0 : 1;
}

int main(int argc, char** argv) {
  int sockets[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
  if (fork() == 0) return child(sockets[1], asked_for_fix(argc, argv));

  warm_up();
  cudaEvent_t event;
  cudaIpcEventHandle_t handle;
  cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming);
  cudaIpcGetEventHandle(&handle, event);
  char done = 0;
  if (write(sockets[0], &handle, sizeof handle) < 0 || read(sockets[0], &done, 1) < 0) return 1;
  cudaEventSynchronize(event);  // expect: error empty-wait
  wait(nullptr);
}
