#include "src/formats/input/read_documents.h"

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "verify/cli/scratch.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// A format of lines that start with "row".
const std::vector<Format> kFormats{
    {.name = "rows",
     .starts = [](std::string_view text) { return Scanner(text).Take("row"); },
     .read =
         [](LineReader& lines, Documents& documents) {
           for (std::string_view line; lines.Next(line);) {
             if (line.starts_with("row")) {
               lines.ContinueSection();
               documents.Add(fmt::format("{}:{}", lines.line_number(), line));
             } else {
               lines.Skip();
             }
           }
         },
     .file_names = {"*.rows"}}};

using Step = int (*)(archive*);

std::string Pack(const std::string& content, Step format,
                 Step filter = archive_write_add_filter_none) {
  std::string packed(content.size() + 20'000, '\0');
  size_t size = 0;
  archive* writer = archive_write_new();
  format(writer);
  filter(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, packed.data(), packed.size(), &size);
  archive_entry* entry = archive_entry_new();
  archive_entry_set_pathname(entry, "member");
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_entry_set_size(entry, content.size());
  archive_write_header(writer, entry);
  archive_write_data(writer, content.data(), content.size());
  archive_entry_free(entry);
  archive_write_free(writer);
  return packed.substr(0, size);
}

std::vector<std::string> Rows(std::string_view bytes) {
  return ReadDocuments("file", bytes, kFormats).documents.Take<std::string>();
}

Reading ReadPath(const std::string& path, bool hash = false) {
  return ReadDocuments({&path, 1}, kFormats, {.hash = hash});
}

TEST(ReadDocuments, CountsLinesThroughPreambleAndBlanks) {
  EXPECT_THAT(Rows("hello\n\nrow a\r\n\n# note\n  row b"), ElementsAre("3:row a", "6:row b"));
}

TEST(ReadDocuments, RefusesBareCarriageReturnsRatherThanReadOneLine) {
  for (const char* text : {"row a\rrow b\r", "# note\rrow a\r"}) {
    EXPECT_THAT([&] { Rows(text); }, ThrowsMessage<InputError>(HasSubstr("file:1: lines end")));
  }
}

TEST(ReadDocuments, OpensEveryKindOfPacking) {
  for (const Step filter :
       {archive_write_add_filter_gzip, archive_write_add_filter_xz, archive_write_add_filter_bzip2,
        archive_write_add_filter_zstd, archive_write_add_filter_lz4}) {
    const std::string compressed = Pack("row a\n", archive_write_set_format_raw, filter);
    EXPECT_THAT(Rows(compressed), ElementsAre("1:row a"));
    EXPECT_THAT(Rows(Pack(compressed, archive_write_set_format_pax, filter)),
                ElementsAre("1:row a"));
  }
  EXPECT_THAT(Rows(Pack("row a\n", archive_write_set_format_zip)), ElementsAre("1:row a"));
}

TEST(ReadDocuments, RefusesACompressedFileCutAnywhere) {
  std::string text;
  for (int i = 0; i < 100; ++i) text += fmt::format("row {}\n", i);
  for (const Step filter : {archive_write_add_filter_gzip, archive_write_add_filter_xz,
                            archive_write_add_filter_bzip2, archive_write_add_filter_zstd}) {
    const std::string packed = Pack(text, archive_write_set_format_raw, filter);
    for (size_t size = 0; size < packed.size(); ++size) {
      EXPECT_THROW(Rows(packed.substr(0, size)), InputError) << size << " of " << packed.size();
    }
  }
}

TEST(ReadDocuments, RefusesACompressedFileWithAFlippedBit) {
  std::string text;
  for (int i = 0; i < 100; ++i) text += fmt::format("row {}\n", i);
  for (const Step filter : {archive_write_add_filter_gzip, archive_write_add_filter_xz,
                            archive_write_add_filter_bzip2}) {
    const std::string packed = Pack(text, archive_write_set_format_raw, filter);
    for (size_t at = 0; at < packed.size(); ++at) {
      std::string damaged = packed;
      damaged[at] ^= 1;
      try {
        ASSERT_TRUE(Rows(damaged) == Rows(text)) << at << " of " << packed.size();
      } catch (const InputError&) {
        continue;
      }
    }
  }
}

TEST(ReadDocuments, RefusesATarFileCutBetweenMembers) {
  const std::string packed = Pack("row a\n", archive_write_set_format_ustar);
  EXPECT_THAT(Rows(packed), ElementsAre("1:row a"));
  EXPECT_THAT([&] { Rows(packed.substr(0, 1024)); },
              ThrowsMessage<InputError>(HasSubstr("cut short")));
}

TEST(ReadDocuments, RefusesArchivesNestedTooDeep) {
  std::string packed = "row a\n";
  for (int depth = 0; depth < 7; ++depth) packed = Pack(packed, archive_write_set_format_pax);
  EXPECT_THAT([&] { Rows(packed); }, ThrowsMessage<InputError>(HasSubstr("nest over 6 deep")));
}

TEST(ReadDocuments, RefusesWhatExpandsBeyondReason) {
  const auto gzipped = [](const std::string& text) {
    return Pack(text, archive_write_set_format_raw, archive_write_add_filter_gzip);
  };
  const std::string blank_line = gzipped(std::string(60'000, ' ') + "\n");
  std::string bomb = gzipped("row a\n");
  for (int i = 0; i < 2'000; ++i) bomb += blank_line;
  EXPECT_THAT(Rows(bomb), ElementsAre("1:row a"));
  EXPECT_THAT([&] { Rows(gzipped(bomb)); }, ThrowsMessage<InputError>(HasSubstr("times its size")));
}

TEST(ReadDocuments, PassesOverUnrelatedFilesOnlyInAFolder) {
  const std::string folder = ScratchFolder();
  ScratchFile("a", "row a\n", folder);
  ScratchFile("b", "", folder);
  const std::string unrelated = ScratchFile("c", std::string("\x7f\0\0\nrow c\n", 10), folder);
  std::filesystem::create_symlink("a", folder + "/d");
  std::filesystem::create_symlink("nowhere", folder + "/e");
  Reading reading = ReadPath(folder);
  EXPECT_THAT(reading.documents.Take<std::string>(), ElementsAre("1:row a"));
  EXPECT_EQ(std::ranges::count(reading.sources, false, &SourceFile::used), 3);
  EXPECT_THAT([&] { ReadPath(unrelated); },
              ThrowsMessage<InputError>(HasSubstr("/c:1: not a format")));
}

TEST(ReadDocuments, AnEmptyFileWithTheNameOfADumpIsDamaged) {
  const std::string folder = ScratchFolder();
  ScratchFile("lost.rows", "", folder);
  EXPECT_THAT([&] { ReadPath(folder); },
              ThrowsMessage<InputError>(HasSubstr("lost.rows:1: the file is empty")));
}

TEST(ReadDocuments, AFileOfZerosIsNoEmptyArchive) {
  const std::string folder = ScratchFolder();
  ScratchFile("a.rows", std::string(4096, '\0'), folder);
  EXPECT_THAT(
      [&] {
        ReadDocuments({&folder, 1}, kFormats);
      },
      ThrowsMessage<InputError>(HasSubstr("a.rows:1: the content is not recognised")));
}

TEST(ReadDocuments, HashesTheContentRatherThanItsPacking) {
  const std::string packed =
      Pack("row\n", archive_write_set_format_raw, archive_write_add_filter_xz);
  // From sha256sum.
  EXPECT_EQ(ReadPath(ScratchFile("a.xz", packed), /*hash=*/true).sources.at(0).sha256,
            "83ad05a6ffdb5c97fb81a8501561e30cc3458bed5a83525e931acb0f8486a393");
}

}  // namespace
}  // namespace ibverify
