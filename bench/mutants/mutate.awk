# usage: awk -v dir=DIR -v turn=N -f mutate.awk SOLUTION
# Writes the mutants of one formatted solution as DIR/1.cu, DIR/2.cu, ..., and prints a row for
# each: its number, its operator and the statement that it changes.
#
# At every wait, record and join:  drop; earlier and later (past the next call in its function).
# At one place each, the turn-th:  null-stream and spare-stream (a copy or a launch goes there),
#                                  sync (cudaDeviceSynchronize follows one), unpin.

# One statement a line.
{
  if (lines && line[lines] ~ /,$/) {
    sub(/^ +/, " ")
    line[lines] = line[lines] $0
  } else {
    line[++lines] = $0
  }
}

function reset(    i) { for (i = 1; i <= lines; i++) mutant[i] = line[i] }

# A record moved down and the next wait moved up are one mutant.
function emit(operator, at,    i, text, file, statement) {
  for (i = 1; i <= lines; i++) if (mutant[i] != "") text = text mutant[i] "\n"
  reset()
  if (seen[text]++) return
  file = dir "/" (++mutants) ".cu"
  printf "%s", text >file
  close(file)
  statement = line[at]
  sub(/^ +/, "", statement)
  printf "%d\t%s\t%s\n", mutants, operator, statement
}

function is_call(text) {
  return text ~ /^ +[A-Za-z_]+(\(|<<<).*;$/ || text ~ /\(job\);$/ || text ~ ordering
}

function move(operator, at, step,    to) {
  for (to = at + step; to <= lines && line[to] !~ /^[^ ]/; to += step) {
    if (step < 0 && line[to] ~ /\{$/) return # above its loop, it would lose the loop's variables
    if (!is_call(line[to])) continue
    mutant[at] = ""
    mutant[to] = step < 0 ? line[at] "\n" line[to] : line[to] "\n" line[at]
    return emit(operator, at)
  }
}

# After the last include.
function declare(text,    i) {
  for (i = lines; line[i] !~ /^#include/; i--) continue
  mutant[i] = line[i] "\n" text
}

function begin_with(name, text,    i) {
  for (i = 1; i <= lines; i++) if (line[i] ~ "^(void|int) (" name ")\\(") mutant[i] = line[i] text
}

# The stream is the last argument of a launch's <<<>>>, and of a copy.
function use_stream(stream, at) {
  if (sub(/, [^,]*>>>/, ", " stream ">>>", mutant[at])) return
  match(line[at], /\)+;$/)
  sub(/, [^,]*$/, ", " stream substr(line[at], RSTART), mutant[at])
}

END {
  ordering = "cuda(StreamWaitEvent|EventRecord|[A-Za-z]+(Synchronize|Query))\\([^()]*\\)"
  reset()
  for (at = 1; at <= lines; at++) {
    if (line[at] ~ /^ *\/\//) continue
    if (line[at] ~ /cudaMemcpyAsync\(|<<</) work[works++] = at
    if (line[at] ~ /cudaMallocHost\(/) pin[pins++] = at
    if (!sub(ordering, "cudaSuccess", mutant[at])) continue
    emit("drop", at)
    move("earlier", at, -1)
    move("later", at, 1)
  }

  if (works) {
    use_stream("0", at = work[turn % works])
    emit("null-stream", at)

    use_stream("spare", at = work[(turn + 1) % works])
    declare("cudaStream_t spare;")
    begin_with("setup|main", " cudaStreamCreate(&spare);")
    begin_with("teardown", " cudaStreamDestroy(spare);")
    emit("spare-stream", at)

    at = work[(turn + 2) % works]
    mutant[at] = line[at] " cudaDeviceSynchronize();"
    emit("sync", at)
  }

  if (pins) {
    declare("template <class T> void allocate_pageable(T** to, size_t bytes) { *to = (T*)malloc(bytes); }\n" \
            "void free_either(void* buffer) {\n" \
            "  cudaPointerAttributes about;\n" \
            "  cudaPointerGetAttributes(&about, buffer);\n" \
            "  if (about.type == cudaMemoryTypeHost) cudaFreeHost(buffer); else free(buffer);\n" \
            "}")
    for (i = 1; i <= lines; i++) if (line[i] ~ /cudaFreeHost/) gsub(/cudaFreeHost/, "free_either", mutant[i])
    at = pin[turn % pins]
    sub(/cudaMallocHost/, "allocate_pageable", mutant[at])
    emit("unpin", at)
  }
}
