#include "src/formats/perftest/messages.h"

#include <algorithm>

#include "src/formats/failures/failures.h"
#include "src/formats/input/scanner.h"

namespace ibverify::perftest {
namespace {

constexpr std::string_view kOwnFailures[] = {"Can't produce a report",
                                             "Completion with error at",
                                             "Correlation coefficient r^2",
                                             "Did not get Message for",
                                             "Error: BW result is below",
                                             "Error: Msg rate is below",
                                             "ethernet_read_data:",
                                             "ethernet_read_keys:",
                                             "ethernet_write_data:",
                                             "Failed to complete run_iter",
                                             "Failed to exchange data between server and clients",
                                             "Invalid Command or flag",
                                             "Parser function exited with Error",
                                             "Unable to Connect the HCA's through the link",
                                             "Unable to find the Infiniband/RoCE device",
                                             "Unable to init the socket connection",
                                             "Unable to open file descriptor for socket",
                                             "Unable to perform rdma_",
                                             "Unable to read to socket/rdma_cm",
                                             "Couldn't create IB resources",
                                             "Couldn't get context for the device",
                                             "VALIDATION: ERROR",
                                             "VALIDATION: FAILED",
                                             "VALIDATION: WARNING"};

constexpr std::string_view kFailureOpenings[] = {
    "Aborted", "Can't ",     "Cannot ", "Could not", "Couldn't",           "Error",
    "Fail",    "Terminated", "Killed",  "Unable to", "Unexpected CM event"};

constexpr std::string_view kFailureMarks[] = {": error:", "got completion with error",
                                              "command not found", "poll CQ failed"};

// timeout's status, and the shell's for SIGINT, SIGKILL and SIGTERM.
constexpr std::string_view kStops[] = {" 124", " 130", " 137", " 143", "Terminated", "Killed"};
constexpr std::string_view kPeerLeft[] = {"Couldn't read remote address",
                                          "Unable to read to socket",
                                          "Failed to exchange data between server and clients"};

bool NamesProgram(std::string_view line) {
  for (Scanner scan(line); scan.SkipPast("ib_");) {
    if ((scan.Take("write") || scan.Take("read") || scan.Take("send") || scan.Take("atomic")) &&
        (scan.Take("_bw") || scan.Take("_lat"))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool IsOwnFailure(std::string_view text) {
  return std::ranges::any_of(kOwnFailures, [&](auto words) { return Scanner(text).Take(words); });
}

bool IsFailedStart(std::string_view text) { return SaysProgramFailed(text, NamesProgram); }

bool IsLauncherFailure(std::string_view text) {
  // Where a run's output should be, anything that these say is a failure.
  constexpr std::string_view kOpenings[] = {"bash:",
                                            "-bash:",
                                            "sh:",
                                            "zsh:",
                                            "sudo:",
                                            "timeout:",
                                            "numactl:",
                                            "srun: error",
                                            "Connection closed",
                                            "Connection reset",
                                            "Error from server"};
  return SaysLoginFailed(text) || SaysCommandDied(text) ||
         std::ranges::any_of(kOpenings, [&](auto words) { return Scanner(text).Take(words); });
}

bool IsStop(std::string_view failure) {
  return std::ranges::any_of(kStops, [&](auto words) { return failure.ends_with(words); }) ||
         std::ranges::any_of(kPeerLeft,
                             [&](auto words) { return Scanner(failure).SkipPast(words); });
}

bool IsFailure(std::string_view line) {
  return IsOwnFailure(line) || IsFailedStart(line) || SaysLoginFailed(line) ||
         MentionsFailedProcess(line) || ParseExitStatus(line).value_or(0) != 0 ||
         std::ranges::any_of(kFailureOpenings,
                             [&](auto words) { return Scanner(line).Take(words); }) ||
         std::ranges::any_of(kFailureMarks,
                             [&](auto words) { return Scanner(line).SkipPast(words); });
}

std::optional<int> ParseExitStatus(std::string_view line) {
  Scanner scan(line);
  int status = 0;
  if (scan.Take("exit") && scan.Maybe("_") && scan.Maybe("status") && scan.Maybe("code") &&
      scan.Maybe(":") && scan.Maybe("=") && scan.Decimal(status) && scan.AtEnd()) {
    return status;
  }
  return std::nullopt;
}

}  // namespace ibverify::perftest
