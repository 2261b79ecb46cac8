#include "src/formats/failures/failures.h"

#include <algorithm>
#include <span>

#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr std::string_view kCauses[] = {"command not found", "not found",      "No such file",
                                        "Permission denied", "cannot execute", "error while",
                                        "invalid option",    "unrecognized",   "iberror:"};

constexpr std::string_view kSignals[] = {"Segmentation fault", "Bus error", "Aborted", "Killed",
                                         "Terminated"};

constexpr std::string_view kLoginFailures[] = {"ssh:",
                                               "Host key verification failed",
                                               "kex_exchange",
                                               "Permission denied",
                                               "sudo: a password is required",
                                               "sudo: a terminal is required",
                                               "sudo: no tty"};

constexpr std::string_view kProcessFailures[] = {
    "Segmentation fault",          "core dumped",           "exited on signal",
    "exited with non-zero status", "exited with exit code", "terminated with exit code"};

bool TakeAny(Scanner& scan, std::span<const std::string_view> all) {
  return std::ranges::any_of(all, [&](std::string_view words) { return scan.Take(words); });
}

bool HasAny(const Scanner& scan, std::span<const std::string_view> all) {
  return std::ranges::any_of(all, [&](auto words) { return Scanner(scan).SkipPast(words); });
}

// "'/usr/sbin/sminfo':" is sminfo. Quotes are curly in a UTF-8 locale.
std::string_view FileName(std::string_view word) {
  constexpr std::string_view kPunctuation = ":'\"`\u2018\u2019";
  word = word.substr(0, word.find_last_not_of(kPunctuation) + 1);
  word.remove_prefix(word.rfind('/') + 1);
  return word.substr(std::min(word.find_first_not_of(kPunctuation), word.size()));
}

// A message starts with who prints it, as in "bash:".
bool TakeSpeaker(Scanner& scan, std::string_view& speaker) {
  return scan.Word(speaker) && speaker.ends_with(':');
}

// A script's shell puts its name and the process in front: "run.sh: line 2: 4711".
Scanner AfterScriptPosition(std::string_view text) {
  Scanner scan(text);
  std::string_view script;
  uint64_t number = 0;
  if (!TakeSpeaker(scan, script) || !scan.Take("line") || !scan.Decimal(number) ||
      !scan.Take(":")) {
    return Scanner(text);
  }
  scan.Decimal(number);
  return scan;
}

}  // namespace

bool SaysProgramFailed(std::string_view text, IsProgram is_program) {
  Scanner scan(text);
  std::string_view word;
  // Debian's shell says "Command 'sminfo' not found".
  if (!scan.Take("Command '")) {
    if (!TakeSpeaker(scan, word)) return false;
    if (is_program(FileName(word))) return HasAny(scan, kCauses);
  }
  // The cause follows the name, but zsh says "command not found: sminfo".
  if (Scanner zsh = scan;
      TakeAny(zsh, kCauses) && zsh.SkipPast(":") && zsh.Word(word) && is_program(FileName(word))) {
    return true;
  }
  while (scan.Word(word)) {
    if (is_program(FileName(word)) && TakeAny(scan, kCauses)) return true;
  }
  return false;
}

bool SaysCommandDied(std::string_view text) {
  Scanner scan = AfterScriptPosition(text);
  return TakeAny(scan, kSignals);
}

bool SaysProgramDied(std::string_view text, IsProgram is_program) {
  Scanner scan = AfterScriptPosition(text);
  scan.Maybe("zsh:");
  if (!TakeAny(scan, kSignals)) return false;
  for (std::string_view word; scan.Word(word);) {
    if (is_program(FileName(word))) return true;
  }
  return false;
}

bool SaysLoginFailed(std::string_view text) {
  Scanner scan = AfterScriptPosition(text);
  return TakeAny(scan, kLoginFailures) || scan.SkipPast("Permission denied (");
}

bool MentionsFailedProcess(std::string_view text) {
  return HasAny(Scanner(text), kProcessFailures);
}

}  // namespace ibverify
