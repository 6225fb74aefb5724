// The least that a CUDA process can do: make a context, and end.

int main() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }
