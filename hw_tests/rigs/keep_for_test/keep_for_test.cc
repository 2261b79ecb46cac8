#include "hw_tests/rigs/keep_for_test/keep_for_test.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "hw_tests/rigs/keep.h"
#include "src/formats/input/output_file.h"

namespace ibverify {
namespace {

std::string FileName(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '/' || c == ' '; }, '_');
  return text;
}

}  // namespace

std::filesystem::path TestFolderIn(const std::filesystem::path& kept) {
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  if (test == nullptr) return kept;
  return kept / FileName(std::string(test->test_suite_name()) + "." + test->name());
}

void KeepForTest(const std::string& name, std::string_view bytes) {
  const std::optional<std::filesystem::path> kept = KeepFolder();
  if (!kept) return;
  const std::filesystem::path folder = TestFolderIn(*kept);
  std::filesystem::create_directories(folder);
  WriteFile(folder / FileName(name), bytes);
}

}  // namespace ibverify
