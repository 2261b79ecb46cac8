// What dump_fts and ibroute, or the shell that ran them, print when they give up.
#pragma once

#include <string>
#include <vector>

#include "src/formats/input/read_documents.h"

namespace ibverify {

struct ToolFailure {
  std::string file;
  uint64_t line = 0;
  std::string text;
  bool data_follows = false;
  bool file_is_short = false;  // It has a few lines only, as a tool's whole output would.
};

// Throws InputError if a failure may have cost the evidence any tables: in a file that the user
// named, that holds other evidence, or that holds little else. Marks the other files, such as logs
// that quote a failure, as unused.
void RefuseToolFailures(const std::vector<ToolFailure>& failures, bool has_tables,
                        std::vector<SourceFile>& sources);

}  // namespace ibverify
