// Turns the failures of C calls into exceptions, and their objects into owners.
#pragma once

#include <cerrno>
#include <functional>
#include <memory>
#include <system_error>

namespace ibverify::verbs {

// For calls that return -1 and set errno, and for those that return the error.
inline void Succeed(int result, const char* call) {
  if (result != 0)
    throw std::system_error(result < 0 ? errno : result, std::generic_category(), call);
}

template <class T>
using Owned = std::unique_ptr<T, std::function<void(T*)>>;

template <class T, class Destroy>
Owned<T> Own(T* object, Destroy destroy, const char* call) {
  if (object == nullptr) throw std::system_error(errno, std::generic_category(), call);
  return {object, destroy};
}

}  // namespace ibverify::verbs
