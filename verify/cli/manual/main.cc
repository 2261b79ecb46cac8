#include <iostream>

#include "verify/cli/command_line.h"
#include "verify/cli/manual/manual.h"

int main(int argc, char** argv) {
  const std::string_view what = argc == 2 ? argv[1] : "";
  if (what == "man") {
    std::cout << ibverify::ManPage(ibverify::Commands());
  } else if (what == "bash") {
    std::cout << ibverify::BashCompletion(ibverify::Commands());
  } else {
    std::cerr << "usage: manual man|bash\n";
    return ibverify::kExitUnusable;
  }
}
