// What a file format offers, and where its reader puts what it finds.
#pragma once

#include <any>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "src/formats/input/line_reader.h"

namespace ibverify {

// What readers found, each of the reader's own type, before it is checked
// against other files. Kept in the order of the files' names.
class Documents {
 public:
  // What is added from now on comes from this file.
  void BeginFile(const std::string& path) { file_ = std::make_shared<const std::string>(path); }
  template <class T>
  void Add(T document) {
    items_.push_back({std::make_shared<T>(std::move(document)), file_});
  }
  size_t size() const { return items_.size(); }
  // Moves out those of one type.
  template <class T>
  std::vector<T> Take() {
    std::vector<T> taken;
    for (Item& item : items_) {
      if (auto* document = std::any_cast<std::shared_ptr<T>>(&item.document)) {
        taken.push_back(std::move(**document));
        item.document.reset();
      }
    }
    return taken;
  }
  // Forgets all that came from one file.
  void DropFile(const std::string& path) {
    std::erase_if(items_, [&](const Item& item) { return item.file && *item.file == path; });
  }
  void Append(const Documents& more) {
    items_.insert(items_.end(), more.items_.begin(), more.items_.end());
  }

 private:
  struct Item {
    std::any document;
    std::shared_ptr<const std::string> file;
  };
  std::vector<Item> items_;
  std::shared_ptr<const std::string> file_;
};

struct Format {
  std::string_view name;  // As reports show it.

  // Whether the format starts at the first line of `text`, which runs on for
  // LineReader::kLookahead bytes. Called for every line of unrelated files
  // too, so it must be quick and strict.
  bool (*starts)(std::string_view text) = nullptr;

  // Reads from that line on; a binary format reads `lines.input()`. Throws
  // InputError. May run on several files at once. Left empty, the format is
  // known but of no use to this command.
  std::function<void(LineReader& lines, Documents& documents)> read;

  // Whether `starts` applies to the first bytes of the file alone.
  bool binary = false;

  // Globs for the names that tools give such files. A file of such a name whose
  // content is not recognised is damaged evidence, not an unrelated file...
  std::vector<std::string_view> file_names;
  // ...unless this is set. Then it goes to `read`, positioned at its start if
  // it is small. For formats in which an empty file has a meaning.
  bool read_by_name = false;

  // Files may be of any size, as the reader streams them or has limits of its own.
  bool bulky = false;
};

}  // namespace ibverify
