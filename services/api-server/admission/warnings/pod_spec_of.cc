#include "services/api-server/admission/warnings/pod_spec_of.h"

#include "libs/views/workloads.h"

namespace pinnace::api_server {
namespace {

const Message& MessageField(const Message& message, int number) {
  const auto* field = message.GetDescriptor()->FindFieldByNumber(number);
  return message.GetReflection()->GetMessage(message, field);
}

}  // namespace

const v1::PodTemplateSpec* PodTemplateIn(const Message& object) {
  const Kind& kind = KindOf(object);
  if (!IsWorkload(kind)) return nullptr;
  const Message& spec = MessageField(object, kSpecField);
  return &static_cast<const v1::PodTemplateSpec&>(MessageField(spec, TemplateFieldOf(kind)));
}

LocatedPodSpec PodSpecOf(const Message& object) {
  if (const auto* pod = dynamic_cast<const v1::Pod*>(&object)) return {&pod->spec(), "spec"};
  if (const v1::PodTemplateSpec* pod_template = PodTemplateIn(object)) {
    return {&pod_template->spec(), "spec.template.spec"};
  }
  return {};
}

}  // namespace pinnace::api_server
