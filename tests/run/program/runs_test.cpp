// A program that runs again finds what it found the first time, and leaves no mark.
#include "run/program/runs.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include "base/text.h"
#include "run/program/witness.h"

namespace overlab::program {
namespace {

class Reruns : public testing::Test {
 protected:
  ~Reruns() override { dup2(input_.get(), STDIN_FILENO); }

  static void read_from(const Descriptor& input) { dup2(input.get(), STDIN_FILENO); }

  /// Runs the script three times in `dir`. Each run must print what the first did.
  std::string printed_by(const std::string& script) const {
    const TempDir outside;
    const fs::path log = outside.path() / "log";
    const Descriptor file(open(log.c_str(), O_WRONLY | O_CREAT, 0600));
    const TraceOptions options{.command = {"sh", "-c", "cd \"$0\"; " + script, dir.path()},
                               .simulated = true,
                               .exact = true};
    Runs runs(options);
    const Descriptor output(dup(STDOUT_FILENO));
    std::fflush(stdout);
    dup2(file.get(), STDOUT_FILENO);
    runs.first();
    dup2(output.get(), STDOUT_FILENO);

    const std::string files_after_first = files();
    for (int again = 0; again < 2; ++again) {
      EXPECT_EQ(runs.output(std::chrono::seconds(20)), read_file(log));
      EXPECT_EQ(files(), files_after_first);
    }
    return read_file(log);
  }

  std::string files() const {
    std::set<std::string> all;
    for (const auto& found : fs::recursive_directory_iterator(dir.path())) {
      const fs::path& entry = found.path();
      all.insert(entry.lexically_relative(dir.path()).string() +
                 (is_file(entry) ? '=' + read_file(entry) : ""));
    }
    return join(all, " ", std::identity());
  }

  TempDir dir;

 private:
  Descriptor input_{dup(STDIN_FILENO)};
};

TEST_F(Reruns, AFileIsAppendedToRewrittenOrRemovedOnce) {
  for (const char* name : {"log", "count", "old"}) write_file(dir.path() / name, "1");
  fs::create_symlink("log", dir.path() / "link");
  EXPECT_EQ(printed_by("printf 2 >>link; printf 3 >>\"$PWD/log\"; cat log;"
                       "n=$(cat count); printf $((n + 1)) >count; cat count; cat old; rm old;"
                       "test -e old || echo gone"),
            "12321gone\n");
  EXPECT_EQ(files(), "count=2 link=123 log=123");
}

TEST_F(Reruns, NewFilesAndFoldersAreNewEachTime) {
  write_file(dir.path() / "kept/data", "a");
  EXPECT_EQ(
      printed_by("mkdir out && echo made; mkdir -p kept out/deep; printf b >out/deep/draft;"
                 "mv out/deep/draft kept/final; sed -i s/a/aa/ kept/data; cat kept/data kept/final;"
                 "(cd out && printf c >>here && cat here); printf $$ >/dev/null;"
                 "{ true >missing/file || echo refused; } 2>/dev/null"),
      "made\naabcrefused\n");
  EXPECT_EQ(files(), "kept kept/data=aa kept/final=b out out/deep out/here=c");
}

TEST_F(Reruns, AFileAsInputIsReadFromTheSamePlaceThoughItHasChanged) {
  for (const int offset : {0, 2}) {
    write_file(dir.path() / "input", "abcd");
    const Descriptor input(open((dir.path() / "input").c_str(), O_RDONLY));
    lseek(input.get(), offset, SEEK_SET);
    read_from(input);
    EXPECT_EQ(printed_by("cat; echo other >input"), std::string("abcd").substr(offset));
  }
}

TEST_F(Reruns, APipeGivesEachTheSameAndKeepsWhatWasNotRead) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  const Descriptor input(ends[0]);
  Descriptor sender(ends[1]);
  read_from(input);
  write_all(sender.get(), "one\n" + std::string(50'000, 'x'));
  EXPECT_EQ(printed_by("read word; echo $word"), "one\n");
  sender.reset();
  EXPECT_EQ(printed_by("wc -c"), "50000\n");
}

TEST_F(Reruns, SoDoesASocket) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
  read_from(Descriptor(ends[0]));
  write_all(Descriptor(ends[1]).get(), "sent");
  EXPECT_EQ(printed_by("cat"), "sent");
}

TEST_F(Reruns, WhatIsTypedAtATerminalIsTypedOnce) {
  const Descriptor keyboard(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!keyboard || unlockpt(keyboard.get()) != 0) GTEST_SKIP() << "there are no terminals";
  read_from(Descriptor(open(ptsname(keyboard.get()), O_RDWR | O_NOCTTY)));
  write_all(keyboard.get(), "first\nsecond\x04\x04");
  EXPECT_EQ(printed_by("if test -t 0; then touch terminal; fi; cat"), "first\nsecond");
  EXPECT_EQ(files(), "terminal=");
}

TEST_F(Reruns, CtrlCEndsOneThatIsUnseen) {
  const TraceOptions options{
      .command = {"sh", "-c", "test -z \"$OVERLAB_ORIGINALS_RERUN\" || { kill -INT $0; sleep 60; }",
                  std::to_string(getpid())},
      .simulated = true,
      .exact = true};
  Runs runs(options);
  runs.first();
  EXPECT_EQ(runs.output(std::chrono::minutes(2)), std::nullopt);
}

TEST(Witness, TimesAndRatesAreNoDifferenceInOutput) {
  EXPECT_EQ(without_times({"Time:  1.5", "took 20ms, 3 wrong", "9.1 GB/s", "sum 2.5"}),
            without_times({"Time: 11.25", "took 7ms, 3 wrong", "10.0 GB/s", "sum 2.5"}));
  EXPECT_NE(without_times({"took 20ms, 3 wrong"}), without_times({"took 20ms, 4 wrong"}));
  EXPECT_NE(without_times({"sum 2.5"}), without_times({"sum 2.6"}));
}

}  // namespace
}  // namespace overlab::program
