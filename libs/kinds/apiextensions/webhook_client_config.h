#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/field_errors.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {

// Validates the URL or the Service of a webhook. The caBundle is not looked at, as it is often a
// placeholder until something injects the real one.
void ValidateWebhookClientConfig(const apiextensions::v1::WebhookClientConfig& config,
                                 const FieldPath& path, FieldErrors& errors);

// Whether `bundle` is empty, or holds a CERTIFICATE block of PEM whose content is one DER sequence.
// The certificate's own fields are first read when the webhook is called.
bool IsReadableCaBundle(absl::string_view bundle);

}  // namespace pinnace
