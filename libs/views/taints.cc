#include "libs/views/taints.h"

namespace pinnace {

bool Tolerates(const v1::Toleration& toleration, const v1::Taint& taint) {
  if (!toleration.effect().empty() && toleration.effect() != taint.effect()) return false;
  if (!toleration.key().empty() && toleration.key() != taint.key()) return false;
  return toleration.operator_() == "Exists" || toleration.value() == taint.value();
}

const v1::Toleration* FindToleration(const Tolerations& tolerations, const v1::Taint& taint) {
  for (const v1::Toleration& toleration : tolerations) {
    if (Tolerates(toleration, taint)) return &toleration;
  }
  return nullptr;
}

}  // namespace pinnace
