#pragma once

#include <filesystem>
#include <string>

#include <absl/status/status.h>

namespace pinnace::local {

// Opens `login_url` with $BROWSER, or else with xdg-open. Other users can see a browser's
// arguments, so the URL and its token go by way of a private file in the cluster's folder.
absl::Status OpenInBrowser(const std::filesystem::path& folder, const std::string& login_url);

}  // namespace pinnace::local
