// Runs one command in a fresh guest: in_guest PROGRAM [ARGUMENT]...
#include <iostream>

#include "hw_tests/rigs/vm/guest.h"

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: in_guest PROGRAM [ARGUMENT]...\n";
    return 2;
  }
  try {
    ibverify::CatchInterrupts();
    const ibverify::ProcessResult result =
        ibverify::Guest().Run({.words = {argv + 1, argv + argc}}, std::chrono::hours(24));
    std::cout << result.out;
    std::cerr << result.err;
    return result.exit_code;
  } catch (const std::exception& error) {
    std::cerr << "in_guest: " << error.what() << '\n';
    return 2;
  }
}
