// overlab: LAB_NAME
// Read README.md first.
#include <cstdio>
#include <cstdlib>

// TODO: the kernel.

int main(int argc, char** argv) {
  // TODO: make the inputs, copy them to the device, launch, and copy the results back.
  // TODO: print or write the results as README.md says.
  return 0;
}
