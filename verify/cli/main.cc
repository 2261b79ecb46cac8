#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "verify/cli/command_line.h"

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  ibverify::Console console{
      .out = std::cout,
      .err = std::cerr,
      .colour = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr,
      .progress = isatty(STDERR_FILENO) != 0};
  return ibverify::RunCommandLine({argv + 1, argv + argc}, console);
}
