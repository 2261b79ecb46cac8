#include "verify/cli/claim_outputs.h"

#include <ostream>
#include <utility>

#include "src/fabric/input_error.h"
#include "verify/gate/replaceable.h"

namespace ibverify {

void ClaimOutputs(const std::vector<Option>& options, const Arguments& arguments,
                  Outputs& outputs) {
  for (const Option& option : options) {
    for (const std::string& value : arguments.All(option.name)) {
      if (option.writes == Writes::kNothing) outputs.Protect(value);
      if (option.writes == Writes::kFolder) outputs.AllowFolder(value);
      if (option.writes != Writes::kNothing && value.empty()) {
        throw InputError(option.name, "the path is empty");
      }
    }
  }
  bool has_standard_output = false;
  for (const Option& option : options) {
    const std::optional<std::string> path = arguments.Text(option.name);
    if (!path || option.writes == Writes::kNothing || option.writes == Writes::kFolder) continue;
    if (path != "-") {
      outputs.Claim(*path, option.writes == Writes::kReport     ? AsReport()
                           : option.writes == Writes::kBaseline ? AsBaseline()
                                                                : AsTopology());
    } else if (option.writes == Writes::kBaseline) {
      throw InputError(fmt::format("{} needs a file", option.name));
    } else if (std::exchange(has_standard_output, true)) {
      throw InputError(*path, "is given for two outputs");
    }
  }
}

void WriteOutput(const std::string& path, std::string_view bytes, Console& console) {
  if (path == "-") {
    console.out << bytes;
  } else {
    console.outputs.Write(path, bytes);
  }
}

}  // namespace ibverify
