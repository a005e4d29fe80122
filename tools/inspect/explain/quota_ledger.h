#pragma once

#include <map>
#include <string>
#include <vector>

#include "libs/views/resources.h"
#include "tools/inspect/dump/dump.h"

namespace pinnace::inspect {

// Tells whether a dump's ResourceQuotas could refuse the objects that are made from then on.
// Pinnace enforces no quota, so an answer holds only while each quota has room to spare.
//
//   QuotaLedger quotas(dump);
//   quotas.Refund(evicted_pod);
//   for (const std::string& doubt : quotas.Charge(new_pod)) ...
//
// The ledger errs towards doubt: a quota with scopes is charged for every pod, and refunded for
// none.
class QuotaLedger {
 public:
  explicit QuotaLedger(const Dump& dump) : dump_(dump) {}

  // Charges the quotas for a new object, and returns a sentence for each quota that may refuse it.
  std::vector<std::string> Charge(const Object& object);
  // Refunds the quotas for a pod that has ended or is terminating.
  void Refund(const Object& pod);

 private:
  const Dump& dump_;
  // By quota, what the quota has been charged beyond its status.used.
  std::map<const Json*, Amounts> charged_;
};

}  // namespace pinnace::inspect
