#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/base/random.h"
#include "libs/object/object.h"

namespace pinnace::api_server {

// A range of numbers, each free or taken.
class NumberPool {
 public:
  // The pool holds `first` to `last`. The numbers below `first_dynamic` are drawn only when no
  // other is free, which leaves them for callers who ask for a number of their own choice.
  NumberPool(int first, int first_dynamic, int last)
      : first_(first), first_dynamic_(first_dynamic), last_(last), taken_(last - first + 1) {}

  bool Contains(int number) const { return number >= first_ && number <= last_; }
  bool IsFree(int number) const { return Contains(number) && !taken_[number - first_]; }
  // Marks a number as taken or as free. A number outside the range is ignored.
  void Mark(int number, bool taken);
  // Takes a free number at random, and returns it. Returns 0 if there is none.
  int Draw(Random& random);

 private:
  int first_;
  int first_dynamic_;
  int last_;
  std::vector<bool> taken_;  // The element at 0 is for `first_`.
};

inline constexpr char kNodePortRange[] = "30000-32767";

// Returns the last 16 bits of an address in kServiceRange, or 0 for any other text.
int HostNumberOf(absl::string_view ip);
// Returns the address in kServiceRange whose last 16 bits are `host_number`.
std::string ClusterIpOf(int host_number);

// The cluster IPs and node ports that Services hold. The pools follow from the Services alone, so
// nothing is stored, and nothing can leak. A write draws from a copy, which takes 8 KiB.
//
// The lowest 256 addresses and 86 node ports are drawn last, as in Kubernetes, which leaves them
// for Services that ask for a fixed value.
struct ServicePools {
  // Updates the pools for a change to a Service. `before` is null for a new one, and `after` for a
  // removed one.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  NumberPool cluster_ips{/*first=*/1, /*first_dynamic=*/257, /*last=*/65534};  // By host number.
  NumberPool node_ports{/*first=*/30000, /*first_dynamic=*/30086, /*last=*/32767};
};

}  // namespace pinnace::api_server
