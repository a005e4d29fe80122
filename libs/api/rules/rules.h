#pragma once

#include "libs/api/kind_rules.h"

// The rules of each built-in kind, for the table of kinds. Everyone else asks Kind::rules().
namespace pinnace {

const KindRules& PodRules();
const KindRules& NodeRules();
const KindRules& NamespaceRules();
const KindRules& EventRules();
const KindRules& LeaseRules();
const KindRules& ReplicationControllerRules();
const KindRules& ReplicaSetRules();
const KindRules& ConfigMapRules();
const KindRules& SecretRules();
const KindRules& ServiceAccountRules();
const KindRules& ServiceRules();
const KindRules& EndpointSliceRules();
const KindRules& PriorityClassRules();
const KindRules& PodDisruptionBudgetRules();
const KindRules& DeploymentRules();
const KindRules& DaemonSetRules();
const KindRules& StatefulSetRules();
const KindRules& ControllerRevisionRules();
const KindRules& JobRules();
const KindRules& PersistentVolumeClaimRules();

}  // namespace pinnace
