// Gives the same text to the parsers of quantities, label selectors and field selectors.

#include <cstddef>
#include <cstdint>

#include "libs/base/log.h"
#include "libs/catalog/field_selector.h"
#include "libs/kinds/built_in.h"
#include "libs/object/quantity.h"
#include "libs/object/selector.h"

namespace pinnace {
namespace {

void CheckQuantity(absl::string_view text) {
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(text);
  if (!quantity.ok()) return;
  const absl::StatusOr<Quantity> again = Quantity::Parse(quantity->ToString());
  if (!again.ok() || *again != *quantity) Die("a quantity does not survive its own spelling");
  if (quantity->sign() > 0 && quantity->MilliValue() < quantity->Value()) {
    Die("a quantity has fewer thousandths than units");
  }
  if (quantity->sign() > 0 && quantity->RoundedToMilli() < *quantity) Die("it was rounded down");
}

void CheckSelector(absl::string_view text) {
  const absl::StatusOr<Selector> selector = Selector::Parse(text);
  if (!selector.ok()) return;
  const absl::StatusOr<Selector> again = Selector::Parse(selector->ToString());
  if (!again.ok() || *again != *selector) Die("a selector does not survive its own spelling");
  selector->Matches(Labels({{"a", "1"}, {"b", ""}}));
}

void CheckFieldSelector(absl::string_view text) {
  const absl::StatusOr<FieldSelector> selector =
      FieldSelector::Parse(BuiltInCatalog().StorageVersionOf(kinds::kPod), text);
  if (selector.ok()) selector->Matches(Object(kinds::kPod, ""));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::string_view text(reinterpret_cast<const char*>(data), size);
  CheckQuantity(text);
  CheckSelector(text);
  CheckFieldSelector(text);
  return 0;
}

}  // namespace pinnace
