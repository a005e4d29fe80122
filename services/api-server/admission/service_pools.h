#pragma once

#include <string>
#include <vector>

#include "libs/base/random.h"
#include "libs/object/object.h"

namespace pinnace::api_server {

// A range of numbers, each free or taken.
class NumberPool {
 public:
  // Those from `first` up to `first_drawn` are left for callers who ask for them by number.
  NumberPool(int first, int first_drawn, int last)
      : first_(first), first_drawn_(first_drawn), last_(last), taken_(last - first + 1) {}

  bool Contains(int number) const { return number >= first_ && number <= last_; }
  bool IsFree(int number) const { return Contains(number) && !taken_[number - first_]; }
  // Ignores a number outside the range.
  void Mark(int number, bool taken);
  // Takes a free number at random. Gives 0 if there is none.
  int Draw(Random& random);

 private:
  int first_;
  int first_drawn_;
  int last_;
  std::vector<bool> taken_;
};

inline constexpr char kNodePortRange[] = "30000-32767";

// The last 16 bits of an address in kServiceRange, and 0 for any other text.
int HostNumberOf(absl::string_view ip);
std::string ClusterIpOf(int host_number);

// The cluster IPs and node ports that Services hold. It follows from the Services alone, so nothing
// is stored, and nothing can leak. A write draws from a copy, which takes 8 KiB.
struct ServiceAllocations {
  // Takes a change to a Service. Either may be null.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  NumberPool hosts{1, 257, 65534};
  NumberPool node_ports{30000, 30086, 32767};
};

}  // namespace pinnace::api_server
