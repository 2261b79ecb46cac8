#include "src/formats/output/transaction.h"

#include <atomic>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

std::atomic<int> pending_signal = 0;

void Check(const std::error_code& error, const fs::path& path) {
  if (error) throw InputError(path.string(), "cannot write: " + error.message());
}

}  // namespace

Transaction::Transaction() {
  // Blocking a signal would only send it to another thread.
  struct sigaction postpone {};
  postpone.sa_handler = [](int signal) { pending_signal = signal; };
  postpone.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &postpone, &handlers_[i]);
}

Transaction::~Transaction() {
  std::error_code ignored;
  for (; !changes_.empty(); changes_.pop_back()) {
    const auto& [path, earlier] = changes_.back();
    if (!kept_ && earlier.empty()) fs::remove(path, ignored);
    if (!kept_ && !earlier.empty()) fs::rename(earlier, path, ignored);
    // Renaming a link onto its own file leaves both names.
    if (kept_ || fs::equivalent(earlier, path, ignored)) fs::remove(earlier, ignored);
  }
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &handlers_[i], nullptr);
  if (const int signal = pending_signal.exchange(0); signal != 0) raise(signal);
}

void Transaction::MakeFolder(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder, error)) return;
  MakeFolder(folder.parent_path());
  fs::create_directory(folder, error);
  Check(error, folder);
  changes_.push_back({folder});
}

void Transaction::Replace(OutputFile& file) {
  // A second link keeps the old file, while its name never stops naming a whole file.
  const fs::path earlier = HiddenName(file.target().parent_path());
  std::error_code not_linked;
  fs::create_hard_link(file.target(), earlier, not_linked);
  if (not_linked) {
    Remove(file.target());
    file.Commit();
    changes_.push_back({file.target()});
  } else {
    changes_.push_back({file.target(), earlier});
    file.Commit();
  }
}

void Transaction::Remove(const fs::path& path) {
  const fs::path earlier = HiddenName(path.parent_path());
  std::error_code error;
  fs::rename(path, earlier, error);
  if (error == std::errc::no_such_file_or_directory) return;
  Check(error, path);
  changes_.push_back({path, earlier});
}

}  // namespace ibverify
