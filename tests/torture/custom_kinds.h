#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/object/kind.h"
#include "tools/simulation/virtual_webhook.h"

// The torture test's custom kinds. Each has the versions v1 and v2, and in its spec one integer,
// which a CEL rule keeps at or below kMaxSize.
//
//   Fleet    is cluster-scoped.
//   Widget   is namespaced.
//   Gadget   is namespaced, and a webhook converts it, since v2 has another name for the integer.
namespace pinnace::torture {

inline constexpr int kMaxSize = 8;

absl::Span<const Kind* const> CustomKinds();

// Returns the name of the integer in a version's spec.
const char* SizeFieldOf(const Kind& kind, absl::string_view version);

struct VersionChoice {
  bool serves_v2 = true;
  bool stores_v2 = false;
};
// Returns the kind's CustomResourceDefinition, as JSON.
std::string DefinitionOf(const Kind& kind, VersionChoice choice = {});

// Returns the webhook of the Gadgets, which is slow and sometimes fails.
simulation::VirtualWebhooks ConversionWebhooks();

}  // namespace pinnace::torture
