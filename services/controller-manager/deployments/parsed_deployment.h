#pragma once

#include "libs/object/labels.h"
#include "libs/object/object.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/deployment.pb.h"

namespace pinnace::controller_manager {

// The parts of a Deployment that each sync reads. The pod template, which is most of a Deployment,
// is not parsed: read it from object(). The message itself stays private, so that no caller can
// write back a Deployment that has lost its template.
class ParsedDeployment {
 public:
  // `deployment` must outlive this.
  explicit ParsedDeployment(const Object& deployment)
      : object_(deployment),
        without_template_(Object::Parsed<v1::Deployment>(WithoutTemplate(deployment))) {}

  const Object& object() const { return object_; }
  const v1::ObjectMeta& metadata() const { return without_template_.metadata(); }
  const StringMap& annotations() const { return metadata().annotations(); }
  const v1::DeploymentStatus& status() const { return without_template_.status(); }

  int replicas() const { return spec().replicas(); }
  const v1::LabelSelector& selector() const { return spec().selector(); }
  const v1::DeploymentStrategy& strategy() const { return spec().strategy(); }
  int min_ready_seconds() const { return spec().min_ready_seconds(); }
  int revision_history_limit() const { return spec().revision_history_limit(); }
  bool paused() const { return spec().paused(); }
  int progress_deadline_seconds() const { return spec().progress_deadline_seconds(); }

 private:
  const v1::DeploymentSpec& spec() const { return without_template_.spec(); }

  const Object& object_;
  const v1::Deployment without_template_;
};

}  // namespace pinnace::controller_manager
