#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

// The files and mounts that homes are built from. Modes are exact, whatever the umask.
namespace pinnace::kubelet_agent {

absl::Status FileError(absl::string_view verb, const std::filesystem::path& path,
                       int error = errno);

// Sorted. None if the folder cannot be read.
std::vector<std::filesystem::path> EntriesOf(const std::filesystem::path& folder);
// The end of a file. Empty if it cannot be read.
std::string TailOf(const std::filesystem::path& file, size_t max_bytes);

// Also makes its parents. A folder that is there already is left as it is.
absl::Status MakeFolder(const std::filesystem::path& folder, unsigned mode);
// Writes in place, so a container that has the file mounted sees it.
absl::Status MakeFile(const std::filesystem::path& file, unsigned mode,
                      absl::string_view content = {});

// Does nothing if something is mounted there already. A size of 0 leaves it to the kernel.
absl::Status MountTmpfs(const std::filesystem::path& folder, int64_t size, unsigned mode);
// Takes away whatever is mounted at the path itself.
void Unmount(const std::filesystem::path& path);

// Mounts `volume`/`sub_path` at `target`, first making it as a folder if it is missing.
//
// Running containers may put symbolic links in the volume at any time. So the kernel resolves the
// path, refusing to leave the volume, and what it found is mounted by its descriptor. The runtime
// is given `target`, which no container can change.
absl::Status BindSubPath(const std::filesystem::path& volume, const std::string& sub_path,
                         const std::filesystem::path& target);

}  // namespace pinnace::kubelet_agent
