// What confines a program where bubblewrap cannot start, or starts with fewer options.

#include <gtest/gtest.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/sandbox/closed_files.h"
#include "base/sandbox/other_user.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "support/text.h"

namespace overlab::sandbox {
namespace {

using namespace std::chrono_literals;

void set_mode(const fs::path& path, int mode) { fs::permissions(path, fs::perms(mode)); }
int mode_of(const fs::path& path) { return static_cast<int>(fs::status(path).permissions()); }

struct Setting {
  Confinement confinement;
  int mode;  ///< of the test's folder; Landlock adds the unprivileged user only if that is open
};

class Restricted : public testing::TestWithParam<Setting> {
 protected:
  void SetUp() override {
    if (!works(GetParam().confinement)) GTEST_SKIP() << problem_with(GetParam().confinement);
    set_mode(top_.path(), GetParam().mode);
    fs::create_directory(kit_);
    set_mode(kit_, 0755);
  }
  Command confined(std::vector<std::string> argv) const {
    return {.argv = std::move(argv),
            .limits = {.time = 60s},
            .isolation = Isolation{.readable = {kit_}, .confinement = GetParam().confinement}};
  }

  TempDir top_{"/tmp"};
  fs::path kit_ = top_.path() / "kit";
};

TEST_P(Restricted, CanChangeNoFileThatItReadsAndTouchNoOtherProcess) {
  fs::copy_file(layout::root() / "test/attempt", kit_ / "attempt");
  set_mode(kit_ / "attempt", 0755);
  write_file(kit_ / "tool", "whole");
  set_mode(kit_ / "tool", 0644);
  const std::vector<std::string> argv{kit_ / "attempt", kit_ / "tool", std::to_string(::getpid())};
  EXPECT_EQ(run(confined(argv)).output, "done\n");
  EXPECT_EQ(read_file(kit_ / "tool"), "whole");
  EXPECT_HAS(run({.argv = argv}).output,
             "write\ntruncate\ntruncate by reading\ntruncate by opening\nchange the mode\n"
             "change the time\nrename\nsignal\naim signals\nreach the limits\n");
}

TEST_P(Restricted, HasNoPrivilegesAndLeavesNothingOfItsOwn) {
  const fs::path work = top_.path() / "work";
  write_file(work / "input", "in");
  Command command = confined(
      {"sh", "-ec", "cp $0/input $0/product; : >~/note; id -u; pwd; grep CapEff /proc/$$/status",
       work});
  command.isolation->writable = {work};
  const std::vector<std::string> lines = split(run(command).output, '\n');
  ASSERT_EQ(lines.size(), 4) << join(lines, "\n");
  const bool as_other = works(Confinement::user) && GetParam().mode == 0755;
  EXPECT_EQ(lines[0], std::to_string(as_other ? other_user : ::getuid()));
  EXPECT_FALSE(fs::exists(lines[1]));
  EXPECT_EQ(lines[2], "CapEff:\t0000000000000000");
  EXPECT_EQ(run({.argv = {"stat", "-c%u", work / "product"}}).output,
            std::to_string(::getuid()) + '\n');
}

INSTANTIATE_TEST_SUITE_P(ByLandlockAlone, Restricted,
                         testing::Values(Setting{Confinement::landlock, 0700}));
INSTANTIATE_TEST_SUITE_P(ByLandlock, Restricted,
                         testing::Values(Setting{Confinement::landlock, 0755}));
INSTANTIATE_TEST_SUITE_P(AsAnotherUser, Restricted,
                         testing::Values(Setting{Confinement::user, 0755}));

TEST(OtherUser, IsNotTriedWhereItCannotReachItsTools) {
  if (!works(Confinement::user)) GTEST_SKIP() << problem_with(Confinement::user);
  const TempDir closed;
  write_file(closed.path() / "tool", "");
  EXPECT_THROW(run({.argv = {"true"},
                    .isolation = Isolation{.readable = {closed.path() / "tool"},
                                           .confinement = Confinement::user}}),
               MachineError);
}

TEST(OtherUser, LosesTheSecretsButNotWhatItNeedsAmongThem) {
  const TempDir top;
  const fs::path site = top.path() / "site";
  for (const char* name : {"course/keys/key", "course/build/runner", "results/reply", "notes"})
    write_file(site / name, "");
  fs::create_directory_symlink("build", site / "course/link");
  run({.argv = {"chmod", "-R", "777", site}});

  std::optional<ClosedFiles> closed(std::in_place);
  closed->close({site, "/no/such/folder"}, {site / "course/build"});
  for (const char* name : {"course/keys", "results", "notes"})
    EXPECT_EQ(mode_of(site / name), 0770) << name;
  for (const char* name : {"", "course", "course/build"})
    EXPECT_EQ(mode_of(site / name), 0775) << name;
  closed.reset();
  EXPECT_EQ(run({.argv = {"find", site, "!", "-perm", "777"}}).output, "");
}

TEST(OtherUser, CannotReplaceAProtectedFile) {
  const TempDir top;
  write_file(top.path() / "sticky/results/reply", "");
  run({.argv = {"chmod", "-R", "1777", top.path() / "sticky"}});
  set_mode(top.path() / "sticky/results", 0777);
  set_mode(top.path() / "sticky/results/reply", 0666);
  ClosedFiles closed;
  closed.protect(top.path() / "sticky/results/reply");
  EXPECT_EQ(mode_of(top.path() / "sticky/results/reply"), 0664);
  EXPECT_EQ(mode_of(top.path() / "sticky/results"), 0775);
  EXPECT_EQ(mode_of(top.path() / "sticky"), 01777);
}

/// Ends with what the program saw, under a bubblewrap that behaves as a setuid one does.
void run_under_a_setuid_bubblewrap() {
  std::string said;
  {
    const TempDir bin;
    write_file(bin.path() / "bwrap", R"(#!/bin/sh
for word; do
  [ "$word" != --size ] || { echo 'bwrap: --size is not permitted in setuid mode' >&2; exit 1; }
done
unset LD_LIBRARY_PATH TMPDIR
exec )" + find_program("bwrap").string() +
                                         " \"$@\"\n");
    set_mode(bin.path() / "bwrap", 0755);
    ::setenv("PATH", (bin.path().string() + ':' + environment_value("PATH")).c_str(), 1);
    said = run({.argv = {"sh", "-c", "echo $LD_LIBRARY_PATH $TMPDIR"},
                .environment = {{"LD_LIBRARY_PATH", "/toolkit"}},
                .limits = Limits::for_student_code(60s),
                .isolation = Isolation{.confinement = Confinement::bubblewrap}})
               .output;
  }
  std::fputs(said.c_str(), stderr);
  std::exit(0);
}

TEST(Bubblewrap, MayBeSetuid) {
  // Not `works`, whose trial would settle what bubblewrap can do before the stand-in is there.
  if (!run({.argv = {"sh", "-c", "bwrap --unshare-all --ro-bind / / --proc /proc true"}})
           .succeeded())
    GTEST_SKIP() << "this needs a bwrap on PATH that can start";
  testing::FLAGS_gtest_death_test_style = "threadsafe";  // a new process has tried nothing yet
  EXPECT_EXIT(run_under_a_setuid_bubblewrap(), testing::ExitedWithCode(0), "/toolkit /tmp");
}

}  // namespace
}  // namespace overlab::sandbox
