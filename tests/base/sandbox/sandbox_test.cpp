#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

#include "base/error.h"
#include "base/sandbox/process.h"

namespace overlab::sandbox {
namespace {

using namespace std::chrono_literals;

/// A pipe that children inherit. It reads as closed only when every one of them has gone.
struct Lifeline {
  Lifeline() {
    int ends[2];
    EXPECT_EQ(::pipe2(ends, O_CLOEXEC), 0);
    out = Descriptor(ends[0]);
    in = Descriptor(ends[1]);
  }
  char next() {
    in.reset();
    pollfd ready{out.get(), POLLIN, 0};
    char byte = '?';
    if (::poll(&ready, 1, 20'000) == 1 && ::read(out.get(), &byte, 1) == 0) return '\0';
    return byte;
  }
  Descriptor out, in;
};

/// Runs bare, and in each confinement.
class Child : public testing::TestWithParam<std::optional<Confinement>> {
 protected:
  void SetUp() override {
    if (GetParam() && !works(*GetParam())) GTEST_SKIP() << problem_with(*GetParam());
  }
  static Command shell(const std::string& script, Limits limits = {.time = 60s}) {
    Command command{.argv = {"sh", "-c", script}, .limits = limits};
    if (GetParam()) command.isolation = Isolation{.confinement = GetParam()};
    return command;
  }
};
class Isolated : public Child {};
/// The confinements that hide whatever is not named.
class Hiding : public Child {};

TEST_P(Child, ReportsItsStatusAndStreams) {
  Command command = shell("echo $WORD; echo err >&2; exit 139");
  command.environment["WORD"] = "out";
  EXPECT_EQ(run(command).output, "out\nerr\n");
  command.streams = Streams::separate;
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.output, "out\n");
  EXPECT_EQ(outcome.errors, "err\n");
  EXPECT_EQ(outcome.describe(), "exited with status 139");
  EXPECT_EQ(run(shell("kill -SEGV $$")).describe(), "was killed by signal 11 (Segmentation fault)");
}

TEST_P(Child, AFailureToStartIsTheMachines) {
  Command command = shell(":");
  command.directory = "/no/such/folder";
  EXPECT_THROW(run(command), MachineError);
  EXPECT_THROW(run({.argv = {"no-such-program"}}), MachineError);
}

TEST_P(Child, GetsOnlyTheNamedDescriptors) {
  const Descriptor stray(::fcntl(STDERR_FILENO, F_DUPFD, 40));
  Lifeline line;
  Command command = shell("ls /proc/$$/fd; :");
  command.descriptors = {line.in.get()};
  EXPECT_EQ(run(command).output, "0\n1\n2\n3\n");
}

TEST_P(Child, StopsAtEachLimit) {
  EXPECT_EQ(run(shell("sleep 60", {.time = 100ms})).ending, Ending::time_limit);
  EXPECT_EQ(run(shell("head -c 300M /dev/zero | (tail; sleep 60) | sleep 60",
                      {.time = 30s, .memory = 32 * mebibyte}))
                .ending,
            Ending::memory_limit);
  EXPECT_EQ(
      run(shell("for i in $(seq 20); do sleep 60 & done; wait", {.time = 30s, .tasks = 10})).ending,
      Ending::task_limit);
  const Outcome flood = run(shell("yes", {.time = 30s, .output = mebibyte, .output_kept = 4}));
  EXPECT_EQ(flood.ending, Ending::output_limit);
  EXPECT_EQ(flood.output, "y\ny\n");
  EXPECT_TRUE(flood.output_cut);
}

TEST_P(Child, TakesASignalFromItsOwner) {
  Lifeline line;
  Command command = shell("trap 'exit 7' USR1; printf r >&3; sleep 60 & wait");
  command.descriptors = {line.in.get()};
  Process process(command);
  ASSERT_EQ(line.next(), 'r');
  EXPECT_EQ(process.wait_for(1ms), nullptr);
  process.signal(SIGUSR1);
  EXPECT_EQ(process.wait().code, 7);
}

TEST_P(Child, OutlivesItsThreadButNotItsOwner) {
  Lifeline line;
  Command command = shell("(setsid sleep 60 || sleep 60 &); printf r >&3; sleep 60");
  command.descriptors = {line.in.get()};
  std::optional<Process> process;
  std::thread([&] { process.emplace(command); }).join();
  ASSERT_EQ(line.next(), 'r');
  EXPECT_EQ(process->stop().ending, Ending::stopped);
  EXPECT_EQ(line.next(), '\0');
}

TEST_P(Child, EndsWhenItsParentIsKilled) {
  Lifeline line;
  const pid_t parent = ::fork();
  if (parent == 0) {
    Command command = shell("(setsid sleep 60 || sleep 60 &); printf r >&3; sleep 60");
    command.descriptors = {line.in.get()};
    run(command);
    ::_exit(0);
  }
  EXPECT_EQ(line.next(), 'r');
  ::kill(parent, SIGKILL);
  ::waitpid(parent, nullptr, 0);
  EXPECT_EQ(line.next(), '\0');
}

TEST_P(Hiding, SeesOnlyWhatIsNamedAndTheDeeperPathDecides) {
  const TempDir top;
  for (const char* name :
       {"unnamed", "kit/tool", "kit/roster", "kit/home/key", "kit/home/lab/lab.h"}) {
    write_file(top.path() / name, std::string(name) + '\n');
  }
  fs::create_directory_symlink("kit", top.path() / "link");
  Command command = shell(
      "cd $TOP; cat unnamed link/tool kit/roster kit/home/key kit/home/lab/lab.h;"
      "for f in kit/new kit/home/new; do touch $f && echo wrote $f; done");
  command.environment["TOP"] = top.path();
  command.streams = Streams::separate;
  command.isolation = Isolation{.readable = {top.path() / "link", top.path() / "kit/home/lab"},
                                .hidden = {top.path() / "link/home", top.path() / "kit/roster"},
                                .confinement = GetParam()};
  EXPECT_EQ(run(command).output, "kit/tool\nkit/home/lab/lab.h\n");
}

TEST_P(Isolated, HasNoneOfOurEnvironment) {
  ::setenv("OVERLAB_TEST_SECRET", "secret", 1);
  EXPECT_EQ(run(shell("echo $OVERLAB_TEST_SECRET")).output, "\n");
}

TEST(Bubblewrap, HasNoNetworkAndAReadOnlyRoot) {
  if (!works(Confinement::bubblewrap)) GTEST_SKIP() << problem_with(Confinement::bubblewrap);
  const Command command{
      .argv = {"sh", "-c", "test -w / || test -w /dev || grep : /proc/net/dev | grep -c eth"},
      .isolation = Isolation{}};
  EXPECT_EQ(run(command).output, "0\n");
}

TEST_P(Isolated, StopsAtTheDiskLimit) {
  const TempDir work;
  Command command = shell("for i in 1 2 3; do head -c 1M /dev/zero >$i; done; sleep 60",
                          {.time = 30s, .disk = 2 * mebibyte});
  EXPECT_EQ(run(command).ending, Ending::disk_limit);
  command.isolation->writable = {work.path()};
  command.directory = work.path();
  EXPECT_EQ(run(command).ending, Ending::disk_limit);
  EXPECT_TRUE(fs::exists(work.path() / "1"));
}

TEST_P(Hiding, WhatItMayOnlyReadUnderTmpIsNotItsDiskUse) {
  const TempDir toolkit("/tmp");
  write_file(toolkit.path() / "big", std::string(3 * mebibyte, 'x'));
  Command command = shell("sleep 1", {.time = 30s, .disk = 2 * mebibyte});
  command.isolation->readable = {toolkit.path()};
  EXPECT_TRUE(run(command).succeeded());
}

const auto hiding = testing::Values(Confinement::bubblewrap, Confinement::landlock);
const auto all = testing::Values(Confinement::bubblewrap, Confinement::landlock, Confinement::user);

std::string name_of(const testing::TestParamInfo<std::optional<Confinement>>& info) {
  constexpr std::array names{"bubblewrap", "landlock", "user"};
  return names.at(static_cast<std::size_t>(*info.param));
}

INSTANTIATE_TEST_SUITE_P(Bare, Child, testing::Values(std::nullopt));
INSTANTIATE_TEST_SUITE_P(Confined, Child, all, name_of);
INSTANTIATE_TEST_SUITE_P(Confined, Isolated, all, name_of);
INSTANTIATE_TEST_SUITE_P(Confined, Hiding, hiding, name_of);

}  // namespace
}  // namespace overlab::sandbox
