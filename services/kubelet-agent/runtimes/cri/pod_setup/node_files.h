#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

// The file and mount operations by which pods are set up. Modes are exact, whatever the umask.
namespace pinnace::kubelet_agent {

// Returns the error "cannot VERB PATH", with the errno's code and text.
absl::Status FileError(absl::string_view verb, const std::filesystem::path& path,
                       int error = errno);

// Returns the folder's entries, sorted, or none if it cannot be read.
std::vector<std::filesystem::path> EntriesOf(const std::filesystem::path& folder);
// Returns the end of a file, or an empty string if it cannot be read.
std::string TailOf(const std::filesystem::path& file, size_t max_bytes);

// Makes a folder and its parents. A folder that is there already is left as it is.
absl::Status MakeFolder(const std::filesystem::path& folder, unsigned mode);
// Writes a file in place, so that a container that has it mounted sees the new content.
absl::Status MakeFile(const std::filesystem::path& file, unsigned mode,
                      absl::string_view content = {});

// Mounts a tmpfs, unless something is mounted there already. With a `size` of 0 the kernel chooses.
absl::Status MountTmpfs(const std::filesystem::path& folder, int64_t size, unsigned mode);
// Unmounts all that is mounted at the path itself.
void Unmount(const std::filesystem::path& path);

// Mounts `volume`/`sub_path` at `target`, first making the sub-path as a folder if it is missing.
//
// Running containers may put symbolic links in the volume at any time. So the kernel resolves the
// path, refusing to leave the volume, and what it found is mounted by its descriptor. The runtime
// is given `target`, which no container can change.
absl::Status BindSubPath(const std::filesystem::path& volume, const std::string& sub_path,
                         const std::filesystem::path& target);

}  // namespace pinnace::kubelet_agent
