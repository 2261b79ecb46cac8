// Reads the rows of a .far table quickly. A large fabric has tens of millions.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "src/fabric/unicast_tables.h"
#include "src/formats/input/line_reader.h"

namespace ibverify {

// One table, by LID.
struct FarTable {
  std::vector<PortNum> ports = std::vector<PortNum>(1 << 16, kNoRoute);
  std::vector<GroupNum> groups = std::vector<GroupNum>(1 << 16, kNoGroup);
  size_t end_lid = 0;  // One past the highest LID listed.
};

// Between a row's LID and its group stand its static port and its state, and a file has few
// different texts there. Once the reader has understood one, rows that repeat it need no parsing.
class FarRowCache {
 public:
  // `row` is "0xLLLL", then this port and state, and last its group.
  void Learn(std::string_view row, PortNum port, bool adaptive);
  // Forgets all texts.
  void Clear();
  // Takes the rows that follow, for as long as their text is known and their LIDs rise.
  void TakeRows(LineReader& lines, FarTable& table) const;

 private:
  static constexpr size_t kMostWords = 6;
  struct Text {
    std::array<uint64_t, kMostWords> words{};
    uint64_t size = 0;
  };
  struct Entry {
    Text text;
    PortNum port = kNoRoute;
    GroupNum static_mask = 0;  // All ones in a Static row, whose group is then kNoGroup.
  };
  static constexpr unsigned kSlotBits = 12;

  // Most texts fit this many words, which are quicker to compare than all.
  static constexpr size_t kFewWords = 4;

  template <size_t kWords>
  static void Load(const char* start, Text& text);
  template <size_t kWords>
  static bool Split(const char* row, const char* end, Text& middle, uint32_t& group);
  static size_t SlotOf(const Text& text);
  template <size_t kWords>
  void TakeRowsOf(LineReader& lines, FarTable& table) const;

  std::vector<Entry> entries_ = std::vector<Entry>(1 << kSlotBits);
  std::vector<size_t> used_slots_;
  bool long_texts_ = false;
};

}  // namespace ibverify
