#include "src/formats/failures/failures.h"

#include <gtest/gtest.h>

namespace ibverify {
namespace {

bool IsSminfo(std::string_view name) { return name == "sminfo"; }

TEST(ProgramFailures, AreKnownInTheWordsOfEachShellAndLauncher) {
  for (const char* line : {
           "bash: sminfo: command not found",
           "-bash: /usr/sbin/sminfo: Permission denied",
           "run.sh: line 3: sminfo: command not found\r\n",
           "bash: ./sminfo: cannot execute binary file: Exec format error",
           "sh: 1: sminfo: not found",
           "zsh: command not found: sminfo",
           "zsh: no such file or directory: /opt/sminfo",
           "sudo: sminfo: command not found",
           "env: \u2018sminfo\u2019: No such file or directory",
           "timeout: failed to run command 'sminfo': No such file or directory",
           "numactl: execution of `sminfo': No such file or directory",
           "slurmstepd: error: execve(): sminfo: No such file or directory",
           "Command 'sminfo' not found, but can be installed with:",
           "/usr/sbin/sminfo: error while loading shared libraries: libibmad.so.5",
           "sminfo: invalid option -- 'q'",
           "sminfo: unrecognized option '--all'",
           "sminfo: iberror: failed: query",
       }) {
    EXPECT_TRUE(SaysProgramFailed(line, IsSminfo)) << line;
  }
}

TEST(ProgramFailures, AreNotOtherProgramsNorProseNorLaterLines) {
  for (const char* line : {
           "",
           ":",
           "bash: ibstat: command not found",
           "zsh: command not found: ibstat",
           "sminfo: sm lid 1 sm guid 0x2c90000100001, activity count 7 priority 0 state 3",
           "Note: sminfo shows that the standby was not found",
           "Jan  2 03:04:05 sm cron: sminfo: command not found",
           "Command 'ibstat' not found",
           "sminfo: sm lid 1\nbash: ibstat: command not found",
           "done:\nbash: sminfo: command not found",
       }) {
    EXPECT_FALSE(SaysProgramFailed(line, IsSminfo)) << line;
  }
}

TEST(Deaths, AreKnownWithOrWithoutTheScriptsPosition) {
  for (const std::string signal :
       {"Segmentation fault      (core dumped)", "Bus error", "Aborted", "Killed", "Terminated"}) {
    const std::string in_script = "./run.sh: line 12:  4711 " + signal;
    EXPECT_TRUE(SaysCommandDied(signal));
    EXPECT_TRUE(SaysCommandDied(in_script + " ibstat"));
    EXPECT_FALSE(SaysCommandDied("job 7 was " + signal));
    EXPECT_TRUE(SaysProgramDied(in_script + " sudo /usr/sbin/sminfo -e", IsSminfo));
    EXPECT_FALSE(SaysProgramDied(in_script + " ibstat\nsminfo", IsSminfo));
  }
  EXPECT_TRUE(SaysProgramDied("zsh: killed     sminfo", IsSminfo));
  EXPECT_FALSE(SaysProgramDied("run.sh: line 12: sminfo", IsSminfo));
}

TEST(LoginFailures, AreNotTheWarningsAfterWhichTheCommandRuns) {
  for (const char* line : {"ssh: connect to host sm port 22: Connection refused",
                           "root@sm: Permission denied (publickey).",
                           "Host key verification failed.", "sudo: a password is required"}) {
    EXPECT_TRUE(SaysLoginFailed(line)) << line;
  }
  for (const char* line : {"sudo: unable to resolve host sm", "Connection to sm closed.",
                           "Warning: Permanently added 'sm' (ED25519) to the list"}) {
    EXPECT_FALSE(SaysLoginFailed(line)) << line;
  }
}

TEST(FailedProcesses, AreFoundAnywhereInTheFirstLine) {
  EXPECT_TRUE(MentionsFailedProcess("srun: error: gpu3: task 7: Exited with exit code 1"));
  EXPECT_TRUE(MentionsFailedProcess("mpirun noticed that process rank 0 exited on signal 9"));
  EXPECT_FALSE(MentionsFailedProcess("all ranks exited\nSegmentation fault"));
}

}  // namespace
}  // namespace ibverify
