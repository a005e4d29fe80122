#include "services/kubelet-agent/runtimes/cri/pod_setup/projection.h"

#include <filesystem>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/downward_api.h"

namespace pinnace::kubelet_agent {
namespace {

// A volume's size needs a limit, as its items can repeat one large value any number of times.
constexpr size_t kMaxProjectedBytes = size_t{32} << 20;

// Gathers the files of one volume from its sources.
class Projector {
 public:
  Projector(const v1::ProjectedVolumeSource& volume, const PodInputs& inputs)
      : inputs_(inputs), default_mode_(volume.has_default_mode() ? volume.default_mode() : 0644) {}

  absl::Status Add(const v1::VolumeProjection& source) {
    if (source.has_config_map()) return AddKeys(kinds::kConfigMap, source.config_map());
    if (source.has_secret()) return AddKeys(kinds::kSecret, source.secret());
    for (const v1::DownwardAPIVolumeFile& item : source.downward_api().items()) {
      const absl::StatusOr<std::string> value =
          item.has_field_ref() ? DownwardField(inputs_.pod, item.field_ref())
                               : DownwardResource(inputs_.pod.spec(), item.resource_field_ref(),
                                                  /*own_container=*/"", inputs_.allocatable);
      if (!value.ok()) return value.status();
      if (absl::Status status = AddItem(item, *value); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  FolderContent Take() { return std::move(files_); }

 private:
  template <typename Source>
  absl::Status AddKeys(const Kind& kind, const Source& source) {
    const PodReference reference = ReferenceIn(kind, source);
    const absl::StatusOr<KeyValues> data =
        inputs_.DataOf(reference, source.optional(), PodInputs::Use::kFiles);
    if (!data.ok()) return data.status();
    absl::Status status;
    if (source.items().empty()) {
      for (const auto& [key, value] : *data) status.Update(AddFile(key, value, default_mode_));
    }
    for (const v1::KeyToPath& item : source.items()) {
      if (const auto found = data->find(item.key()); found != data->end()) {
        status.Update(AddItem(item, found->second));
      } else if (!source.optional()) {
        return MissingKeyError(reference, item.key());
      }
    }
    return status;
  }

  template <typename Item>
  absl::Status AddItem(const Item& item, const std::string& content) {
    return AddFile(item.path(), content, item.has_mode() ? item.mode() : default_mode_);
  }

  absl::Status AddFile(const std::string& written, const std::string& content, int mode) {
    const std::filesystem::path path = std::filesystem::path(written).lexically_normal();
    const bool leaves_volume = path.is_absolute() || path.string().starts_with("..");
    const bool names_file = path.has_filename() && path != ".";
    if (leaves_volume || !names_file || written.find('\0') != std::string::npos) {
      return absl::InvalidArgumentError(absl::StrCat("the path ", QuotedExcerpt(written),
                                                     " must name a file, and not begin with '..'"));
    }
    bytes_ += content.size();
    if (bytes_ > kMaxProjectedBytes) {
      return absl::InvalidArgumentError("its files come to more than 32 MiB; split the volume");
    }
    if (inputs_.pod.spec().security_context().has_fs_group()) mode |= 0440;
    files_[path.string()] = {content, static_cast<unsigned>(mode) & 0777};
    return absl::OkStatus();
  }

  const PodInputs& inputs_;
  const int default_mode_;
  FolderContent files_;
  size_t bytes_ = 0;
};

}  // namespace

std::optional<v1::ProjectedVolumeSource> AsProjected(const v1::VolumeSource& volume) {
  if (volume.has_projected()) return volume.projected();
  v1::ProjectedVolumeSource projected;
  const auto copy_common = [&projected](const auto& from, auto& to) {
    if (from.has_default_mode()) projected.set_default_mode(from.default_mode());
    *to.mutable_items() = from.items();
  };
  v1::VolumeProjection& source = *projected.add_sources();
  if (volume.has_config_map()) {
    v1::ConfigMapProjection& to = *source.mutable_config_map();
    copy_common(volume.config_map(), to);
    *to.mutable_local_object_reference() = volume.config_map().local_object_reference();
    to.set_optional(volume.config_map().optional());
  } else if (volume.has_secret()) {
    v1::SecretProjection& to = *source.mutable_secret();
    copy_common(volume.secret(), to);
    to.mutable_local_object_reference()->set_name(volume.secret().secret_name());
    to.set_optional(volume.secret().optional());
  } else if (volume.has_downward_api()) {
    copy_common(volume.downward_api(), *source.mutable_downward_api());
  } else {
    return std::nullopt;
  }
  return projected;
}

absl::StatusOr<FolderContent> ProjectFiles(const v1::ProjectedVolumeSource& volume,
                                           const PodInputs& inputs) {
  Projector projector(volume, inputs);
  for (const v1::VolumeProjection& source : volume.sources()) {
    if (absl::Status status = projector.Add(source); !status.ok()) return status;
  }
  return projector.Take();
}

}  // namespace pinnace::kubelet_agent
