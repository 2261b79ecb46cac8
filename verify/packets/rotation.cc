#include "verify/packets/rotation.h"

#include <absl/strings/ascii.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>

#include "src/fabric/input_error.h"
#include "src/formats/input/read_documents.h"
#include "verify/packets/check_capture.h"

namespace ibverify::packets {
namespace {

namespace fs = std::filesystem;
using Series = std::vector<Tally*>;

// The name less its numbers, and less the extension that `tcpdump -z` gives all files but the last.
std::string SeriesName(const std::string& file) {
  fs::path path = fs::path(file).lexically_normal();
  constexpr std::array kCompressed{".gz", ".xz", ".bz2", ".zst", ".lz4"};
  if (std::ranges::count(kCompressed, path.extension().native()) != 0) path.replace_extension();
  std::string name = path.filename();
  std::erase_if(name, [](char c) { return !absl::ascii_isalpha(c); });
  return path.parent_path() / name;
}

bool HasRotatedName(const Tally& tally) {
  constexpr std::array kTcpdumpAndDumpcap{"*.pcap[0-9]*", "*.cap[0-9]*",
                                          "*_[0-9][0-9][0-9][0-9][0-9]_[0-9]*"};
  const std::string name = fs::path(tally.file).filename();
  return std::ranges::any_of(kTcpdumpAndDumpcap,
                             [&](const char* glob) { return fnmatch(glob, name.c_str(), 0) == 0; });
}

// Files that overlap in time are of different taps, and files far apart of different tests.
bool FollowsOn(const Tally& before, const Tally& after) {
  // Frames from several queues are not quite in order of time.
  constexpr std::chrono::milliseconds kDisorder{1};
  constexpr std::chrono::seconds kLongestBreak{1};
  const Nanoseconds overlap = before.last_time - after.first_time;
  const Nanoseconds shorter =
      std::min(before.last_time - before.first_time, after.last_time - after.first_time);
  return after.first_time > before.first_time && after.link == before.link &&
         overlap <= std::min<Nanoseconds>(kDisorder, shorter / 8) &&
         (-overlap <= kLongestBreak || HasRotatedName(before) || HasRotatedName(after));
}

// The file itself, or the archive that holds it. Empty for a pipe.
std::string StoredFile(const std::string& name) {
  std::error_code error;
  fs::path path = name;
  while (path.has_relative_path() && !fs::exists(path, error)) path = path.parent_path();
  return fs::is_regular_file(path, error) ? path : "";
}

// A member of an archive that came before its turn.
class Spool {
 public:
  explicit Spool(Input& member) : name_(member.name()) {
    if (!file_) Fail();
    for (std::string_view bytes; !(bytes = member.Peek()).empty(); member.Consume(bytes.size())) {
      if (std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) Fail();
    }
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) Fail();
  }

  Input Read() {
    return {name_, [this](char* to, size_t size) { return std::fread(to, 1, size, file_.get()); }};
  }

 private:
  [[noreturn]] void Fail() const {
    throw InputError(name_, fmt::format("cannot be put in order with the other files of its "
                                        "capture ({}); unpack the archive",
                                        std::strerror(errno)));
  }

  std::string name_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{std::tmpfile(), &std::fclose};
};

Tally CheckAsOne(const Series& series) {
  CaptureChecker checker;
  std::map<std::string, size_t> turn_of;
  for (const Tally* tally : series) turn_of.emplace(tally->file, turn_of.size());
  std::map<size_t, Spool> early;
  size_t turn = 0;
  const auto read = [&](LineReader& lines) {
    const auto own = turn_of.find(lines.name());
    if (own == turn_of.end() || own->second < turn) return;
    if (own->second > turn) {
      early.try_emplace(own->second, lines.input());
      return;
    }
    checker.Read(lines.input());
    while (auto spool = early.extract(++turn)) {
      Input input = spool.mapped().Read();
      checker.Read(input);
    }
  };
  while (turn < series.size()) {
    const size_t wanted = turn;
    ReadTextFile(StoredFile(series[wanted]->file), read);
    if (turn == wanted) throw InputError(series[wanted]->file, "changed while it was read");
  }
  return checker.Finish();
}

}  // namespace

std::vector<Tally> JoinRotatedFiles(std::vector<Tally> tallies) {
  std::map<std::string, Series> by_name;
  for (Tally& tally : tallies) {
    if (!StoredFile(tally.file).empty()) by_name[SeriesName(tally.file)].push_back(&tally);
  }
  for (auto& [name, files] : by_name) {
    // Rotating by time leaves an empty file for a time without traffic.
    const bool has_frames = std::ranges::any_of(files, [](Tally* t) { return t->frames != 0; });
    for (Tally* tally : files) {
      if (has_frames && tally->frames == 0 && HasRotatedName(*tally)) tally->parts.clear();
    }
    std::erase_if(files, [](const Tally* tally) { return tally->frames == 0; });
    std::ranges::stable_sort(files, {}, &Tally::first_time);

    std::vector<Series> all_series;
    for (Tally* tally : files) {
      if (all_series.empty() || !FollowsOn(*all_series.back().back(), *tally))
        all_series.emplace_back();
      all_series.back().push_back(tally);
    }
    for (const Series& series : all_series) {
      if (series.size() == 1) continue;
      Tally whole = CheckAsOne(series);
      for (Tally* part : series) part->parts.clear();
      *series.front() = std::move(whole);
    }
  }
  std::erase_if(tallies, [](const Tally& tally) { return tally.parts.empty(); });
  return tallies;
}

}  // namespace ibverify::packets
