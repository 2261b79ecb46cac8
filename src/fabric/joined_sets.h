// Sets of switches or ports that grow by joining.
#pragma once

#include <boost/pending/disjoint_sets.hpp>
#include <cstdint>

namespace ibverify {

class JoinedSets {
 public:
  explicit JoinedSets(size_t count) : sets_(count) {}

  // The member that stands for the set, until the next Join().
  uint32_t Find(uint32_t member) { return sets_.find_set(size_t{member}); }
  // Returns whether they were apart.
  bool Join(uint32_t a, uint32_t b) {
    if (Find(a) == Find(b)) return false;
    sets_.union_set(size_t{a}, size_t{b});
    return true;
  }

 private:
  boost::disjoint_sets_with_storage<> sets_;
};

}  // namespace ibverify
