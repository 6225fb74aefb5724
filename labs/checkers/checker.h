// What a checker in C++ needs. It runs in a folder that holds the arrays that went up to the device
// as up-1, up-2, ..., and those that came down as down-1, ...; its arguments are the case's.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <string>
#include <vector>

namespace checker {

/// A file's bytes, taken as elements of one type.
template <class T>
struct Array {
  const T* data = nullptr;
  std::size_t size = 0;

  const T& operator[](std::size_t index) const { return data[index]; }
};

/// The arrays of one direction: "up" or "down".
template <class T>
std::vector<Array<T>> arrays(const std::string& direction) {
  std::vector<Array<T>> found;
  while (true) {
    const int file = open((direction + "-" + std::to_string(found.size() + 1)).c_str(), O_RDONLY);
    struct stat status {};
    if (fstat(file, &status) != 0) return found;
    const void* bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED && status.st_size > 0) std::exit(2);
    found.push_back({static_cast<const T*>(bytes), status.st_size / sizeof(T)});
  }
}

/// Those, and if there are several, all of them end to end, as when each piece has its own buffer.
template <class T>
std::vector<Array<T>> arrays_and_their_join(const std::string& direction) {
  static std::list<std::vector<T>> joins;
  std::vector<Array<T>> found = arrays<T>(direction);
  if (found.size() < 2) return found;
  std::vector<T>& all = joins.emplace_back();
  for (const Array<T>& array : found) all.insert(all.end(), array.data, array.data + array.size);
  found.push_back({all.data(), all.size()});
  return found;
}

/// Whether `size` elements are `n`, or those padded to whole pieces or blocks.
inline bool is_whole(std::size_t size, std::size_t n, std::size_t piece) {
  return size >= n && size - n < std::max<std::size_t>(std::min(8 * piece, n / 2), 4096);
}

/// Tells the student why the answer is wrong, as printf would, and ends the checker. A last line
/// that begins with "help:" is shown as the advice. Returning 0 from main says that the answer is
/// right.
template <class... Values>
[[noreturn]] void wrong(const char* pattern, Values... values) {
  std::printf((std::string(pattern) + "%s").c_str(), values..., "\n");
  std::exit(1);
}

/// Ends the checker unless all of `wanted` things were copied. `verb` is "go up" or "come down".
inline void require_all(std::size_t copied, std::size_t wanted, const char* things,
                        const char* verb) {
  if (copied >= wanted) return;
  wrong(
      "only %zu of the %zu %s %s\n"
      "help: the copies must cover everything: take the sizes from the arguments, give each copy "
      "its size in bytes, and mind the last piece",
      copied, wanted, things, verb);
}

/// Ends a message about a program that works on more than it was asked to.
inline constexpr const char* size_help =
    "\nhelp: take the sizes from the arguments, in the order that the lab's README gives";

/// Tells the instructor which arguments a case must have. Returns the status for main.
inline int usage(const char* arguments) {
  std::fprintf(stderr, "its cases need the arguments %s\n", arguments);
  return 2;
}

}  // namespace checker
