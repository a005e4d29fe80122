#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/base/ip_address.h"
#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/equality.h"
#include "libs/object/names.h"
#include "pinnace/v1/endpoint_slice.pb.h"

namespace pinnace {
namespace {

constexpr int kMaxSliceEndpoints = 1000;
constexpr int kMaxSlicePorts = 20000;
constexpr int kMaxEndpointAddresses = 100;
constexpr int kMaxEndpointHints = 8;

constexpr char kUnsetCell[] = "<unset>";

// Validates that a list has at most `max_count` items, and returns whether it does.
bool ValidateCount(int count, int max_count, const FieldPath& path, FieldErrors& errors) {
  if (count > max_count) errors.TooMany(path, count, max_count);
  return count <= max_count;
}

// A Service must not lead to the node itself, or to what only the node can reach.
constexpr char kUnspecifiedEndpoint[] = "may not be the unspecified address";
constexpr char kLoopbackEndpoint[] = "may not be in the loopback range (127.0.0.0/8, ::1/128)";
constexpr char kLinkLocalEndpoint[] =
    "may not be in a link-local range (169.254.0.0/16, 224.0.0.0/24, fe80::/10, ff02::/16)";

absl::string_view CheckEndpointIpv4(absl::string_view text) {
  constexpr Ipv4Range kLinkLocal = {Ipv4Address::Of(169, 254, 0, 0), 16};
  constexpr Ipv4Range kLinkLocalMulticast = {Ipv4Address::Of(224, 0, 0, 0), 24};
  const std::optional<Ipv4Address> address = Ipv4Address::Parse(text);
  if (!address) return "must be an IPv4 address with no leading zeros, such as 10.9.8.7";
  if (address->bits == 0) return kUnspecifiedEndpoint;
  if (kIpv4Loopback.Contains(*address)) return kLoopbackEndpoint;
  const bool link_local = kLinkLocal.Contains(*address) || kLinkLocalMulticast.Contains(*address);
  return link_local ? kLinkLocalEndpoint : "";
}

absl::string_view CheckEndpointIpv6(absl::string_view text) {
  const std::optional<Ipv6Address> address = Ipv6Address::Parse(text);
  if (!address || address->IsV4Mapped()) return "must be an IPv6 address, such as 2001:db8::ffff";
  if (address->IsUnspecified()) return kUnspecifiedEndpoint;
  if (address->IsLoopback()) return kLoopbackEndpoint;
  return address->IsLinkLocal() ? kLinkLocalEndpoint : "";
}

absl::string_view CheckEndpointDomain(absl::string_view text) {
  absl::ConsumeSuffix(&text, ".");
  if (const absl::string_view problem = CheckDnsSubdomain(text); !problem.empty()) return problem;
  return absl::c_count(text, '.') == 0 ? "must have at least two parts, separated by dots" : "";
}

// Returns the check for addresses of the given type, or null if the type is not known.
TextCheck AddressCheckFor(absl::string_view address_type) {
  if (address_type == "IPv4") return CheckEndpointIpv4;
  if (address_type == "IPv6") return CheckEndpointIpv6;
  return address_type == "FQDN" ? CheckEndpointDomain : nullptr;
}

template <typename Hint>
void ValidateEndpointHints(const Repeated<Hint>& hints, TextCheck check, const FieldPath& path,
                           FieldErrors& errors) {
  if (!ValidateCount(hints.size(), kMaxEndpointHints, path, errors)) return;
  NameSet seen;
  for (int i = 0; i < hints.size(); ++i) {
    ValidateUnique(hints[i].name(), seen, path.Index(i).Child("name"), errors);
    ValidateText(hints[i].name(), check, path.Index(i).Child("name"), errors);
  }
}

void ValidateEndpoint(const v1::Endpoint& endpoint, TextCheck check_address, const FieldPath& path,
                      FieldErrors& errors) {
  const FieldPath addresses = path.Child("addresses");
  if (endpoint.addresses().empty()) errors.Required(addresses, "must contain at least 1 address");
  ValidateCount(endpoint.addresses_size(), kMaxEndpointAddresses, addresses, errors);
  if (check_address != nullptr) {
    for (int i = 0; i < endpoint.addresses_size(); ++i) {
      ValidateText(endpoint.addresses(i), check_address, addresses.Index(i), errors);
    }
  }
  if (endpoint.has_node_name()) {
    ValidateText(endpoint.node_name(), CheckDnsSubdomain, path.Child("nodeName"), errors);
  }
  if (endpoint.has_hostname()) {
    ValidateText(endpoint.hostname(), CheckDnsLabel, path.Child("hostname"), errors);
  }
  const FieldPath hints = path.Child("hints");
  ValidateEndpointHints(endpoint.hints().for_zones(), CheckLabelValue, hints.Child("forZones"),
                        errors);
  ValidateEndpointHints(endpoint.hints().for_nodes(), CheckDnsSubdomain, hints.Child("forNodes"),
                        errors);
}

void ValidateSlicePorts(const Repeated<v1::EndpointPort>& ports, FieldErrors& errors) {
  const FieldPath list_path("ports");
  if (!ValidateCount(ports.size(), kMaxSlicePorts, list_path, errors)) return;
  NameSet names;
  for (int i = 0; i < ports.size(); ++i) {
    const v1::EndpointPort& port = ports[i];
    const FieldPath path = list_path.Index(i);
    if (!port.name().empty()) ValidateText(port.name(), CheckDnsLabel, path.Child("name"), errors);
    ValidateUnique(port.name(), names, path.Child("name"), errors);
    ValidateChoice(port.protocol(), {"SCTP", "TCP", "UDP"}, path.Child("protocol"), errors);
    if (port.has_app_protocol()) {
      ValidateText(port.app_protocol(), CheckLabelKey, path.Child("appProtocol"), errors);
    }
  }
}

// Lists the first three items and counts the others: "a,b,c + 2 more...".
std::string FirstThreeCell(std::vector<std::string> items) {
  constexpr size_t kShown = 3;
  if (items.size() <= kShown) return CellOr(absl::StrJoin(items, ","), kUnsetCell);
  const size_t hidden = items.size() - kShown;
  items.resize(kShown);
  return absl::StrCat(absl::StrJoin(items, ","), " + ", hidden, " more...");
}

void DropDeprecatedTopology(v1::EndpointSlice& slice) {
  for (v1::Endpoint& endpoint : *slice.mutable_endpoints()) endpoint.clear_deprecated_topology();
}

class EndpointSliceRules final : public TypedRules<v1::EndpointSlice> {
  void SetDefaults(v1::EndpointSlice& slice) const override {
    for (v1::EndpointPort& port : *slice.mutable_ports()) {
      if (!port.has_name()) port.set_name("");
      if (!port.has_protocol()) port.set_protocol("TCP");
    }
  }

  void PrepareForCreate(v1::EndpointSlice& slice) const override {
    slice.mutable_metadata()->set_generation(1);
    DropDeprecatedTopology(slice);
  }

  void PrepareForUpdate(v1::EndpointSlice& slice, const v1::EndpointSlice& /*old*/) const override {
    DropDeprecatedTopology(slice);
  }

  // A change of labels raises the generation too, as they say which Service the slice belongs to.
  bool SpecChanged(const v1::EndpointSlice& slice, const v1::EndpointSlice& old) const override {
    const auto same_label = [](const auto* a, const auto* b) {
      return a->first == b->first && a->second == b->second;
    };
    return !absl::c_equal(slice.endpoints(), old.endpoints(), SemanticallyEqual) ||
           !absl::c_equal(slice.ports(), old.ports(), SemanticallyEqual) ||
           !absl::c_equal(SortedEntries(slice.metadata().labels()),
                          SortedEntries(old.metadata().labels()), same_label);
  }

  void Validate(const v1::EndpointSlice& slice, FieldErrors& errors) const override {
    ValidateMetadata(slice.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    ValidateRequiredChoice(slice.address_type(), {"FQDN", "IPv4", "IPv6"}, FieldPath("addressType"),
                           errors);
    const FieldPath endpoints("endpoints");
    if (ValidateCount(slice.endpoints_size(), kMaxSliceEndpoints, endpoints, errors)) {
      const TextCheck check = AddressCheckFor(slice.address_type());
      for (int i = 0; i < slice.endpoints_size(); ++i) {
        ValidateEndpoint(slice.endpoints(i), check, endpoints.Index(i), errors);
      }
    }
    ValidateSlicePorts(slice.ports(), errors);
  }

  void ValidateUpdate(const v1::EndpointSlice& slice, const v1::EndpointSlice& old,
                      FieldErrors& errors) const override {
    ValidateUnchanged(slice.address_type() == old.address_type(), FieldPath("addressType"), errors);
  }

  void Warn(const v1::EndpointSlice& slice, std::vector<std::string>& warnings) const override {
    if (slice.address_type() == "IPv4") return;
    warnings.push_back(absl::StrCat("addressType: only IPv4 endpoints get traffic, so these ",
                                    slice.address_type(), " ones are stored and not used"));
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn,
            {"AddressType", "The kind of address that its endpoints have."},
            {"Ports", "The ports on which they listen."},
            {"Endpoints", "Their addresses."},
            kAgeColumn};
  }

  std::vector<std::string> Cells(const v1::EndpointSlice& slice, absl::Time now) const override {
    std::vector<std::string> ports;
    for (const v1::EndpointPort& port : slice.ports()) {
      ports.push_back(port.has_port() ? absl::StrCat(port.port()) : CellOr(port.name(), "*"));
    }
    std::vector<std::string> addresses;
    for (const v1::Endpoint& endpoint : slice.endpoints()) {
      addresses.insert(addresses.end(), endpoint.addresses().begin(), endpoint.addresses().end());
    }
    return {slice.metadata().name(), slice.address_type(), FirstThreeCell(std::move(ports)),
            FirstThreeCell(std::move(addresses)),
            AgeCell(slice.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServeEndpointSlice() {
  static const EndpointSliceRules rules;
  return {.kind = kinds::kEndpointSlice, .rules = rules};
}

}  // namespace pinnace
