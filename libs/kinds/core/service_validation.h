#pragma once

#include <string>
#include <vector>

#include "libs/object/field_errors.h"
#include "pinnace/v1/service.pb.h"

// Validation of a Service, and warnings about it, once its addresses and node ports have been
// allocated.
namespace pinnace {

void ValidateService(const v1::Service& service, FieldErrors& errors);
void ValidateServiceUpdate(const v1::ServiceSpec& spec, const v1::ServiceSpec& old,
                           FieldErrors& errors);
void ValidateServiceStatus(const v1::Service& service, FieldErrors& errors);
void WarnOfService(const v1::Service& service, std::vector<std::string>& warnings);

}  // namespace pinnace
