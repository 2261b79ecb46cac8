#include "verify/routing/ledger.h"

#include <algorithm>
#include <tuple>

namespace ibverify {

void Ledger::Add(Account& sum, const Account& more) {
  const auto example = [](const Account& account) {
    return std::tuple(account.destination.lid, account.destination.port, account.source);
  };
  if (sum.routes == 0 || example(more) < example(sum)) {
    sum.blame = more.blame;
    sum.destination = more.destination;
    sum.source = more.source;
  }
  sum.routes += more.routes;
  sum.destinations += more.destinations;
  sum.fingerprint += more.fingerprint;
}

void Ledger::Charge(Blame blame, const Destination& destination, PortId source, uint64_t routes) {
  if (routes == 0) return;
  Page& page = pages_[blame.bits()];
  const bool is_new = page.last != &destination;
  page.last = &destination;
  Add(page, {blame, routes, is_new, is_new ? destination.fingerprint : 0, destination, source});
}

void Ledger::Merge(const Ledger& other) {
  for (const auto& [bits, page] : other.pages_) Add(pages_[bits], page);
}

std::vector<Account> Ledger::Accounts() const {
  std::vector<Account> accounts;
  accounts.reserve(pages_.size());
  for (const auto& [bits, page] : pages_) accounts.push_back(page);
  std::ranges::sort(accounts, {}, [](const Account& account) { return account.blame.bits(); });
  return accounts;
}

}  // namespace ibverify
