// All that is known about the thing being judged.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "src/fabric/fabric.h"
#include "src/formats/input/read_documents.h"

namespace ibverify {

// Holds at most one value of each type.
class ByType {
 public:
  template <class T>
  const T& Attach(T value) {
    values_[typeid(T)] = std::make_shared<const T>(std::move(value));
    return *Find<T>();
  }
  // Null if there is none.
  template <class T>
  const T* Find() const {
    const auto found = values_.find(typeid(T));
    return found == values_.end() ? nullptr : static_cast<const T*>(found->second.get());
  }

 private:
  std::map<std::type_index, std::shared_ptr<const void>> values_;
};

// Other kinds of evidence (multicast tables, captures, measurements) are
// attached by type, each declared by the area that judges it.
struct Evidence : ByType {
  std::optional<Fabric> fabric;
  std::vector<SourceFile> sources;
  // Better reasons for skipping than EvidenceKind::missing, by that text. See ExplainAbsence().
  std::map<std::string, std::string, std::less<>> absences;
};

// Evidence while it is being judged.
class Subject {
 public:
  explicit Subject(const Evidence& evidence) : evidence(evidence) {}

  // Work that several requirements share: runs `T(subject)` once. Not thread-safe.
  template <class T>
  const T& Analysis() const {
    const T* known = analyses_.Find<T>();
    return known != nullptr ? *known : analyses_.Attach(T(*this));
  }

  const Evidence& evidence;

 private:
  mutable ByType analyses_;
};

}  // namespace ibverify
