#include "libs/kinds/autoscaling/scale.h"

#include "libs/kinds/common/metadata_validation.h"

namespace pinnace {

void ValidateScale(const v1::Scale& scale, FieldErrors& errors) {
  ValidateLabels(scale.metadata().labels(), FieldPath("metadata.labels"), errors);
  ValidateAnnotations(scale.metadata().annotations(), FieldPath("metadata.annotations"), errors);
}

}  // namespace pinnace
