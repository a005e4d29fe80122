#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "tools/local/cluster/cluster_folder.h"

// Which files in a cluster's folder Pinnace wrote. Nothing else there is ever deleted, so a file
// that a process begins to write must be added here.
namespace pinnace::local {

using Paths = std::vector<std::filesystem::path>;

// Those of the control plane in any cluster: with or without --ha, on either store.
std::vector<std::string> PossibleControlPlane();

// The processes that the folder's settings name, and any other that Pinnace has started there.
std::vector<std::string> OwnProcesses(const ClusterFolder& folder);

// Each of these lists what may exist, in an order in which it can be deleted.
Paths FilesOfProcess(const ClusterFolder& folder, const std::string& name);
// What clients read, the authority, and what all processes share.
Paths SharedFiles(const ClusterFolder& folder);
// The api-server's database, and those that it has set aside.
Paths DatabaseFiles(const ClusterFolder& folder);
// The folder that a member of the cluster's own etcd makes, and fills with names of its choosing.
std::filesystem::path EtcdMemberFolder(const ClusterFolder& folder, const std::string& member);

// Deletes the files, and then each of their folders inside `folder` that is empty. A link to a
// folder is the user's, and stays.
absl::Status DeleteOwnFiles(const ClusterFolder& folder, const Paths& files);

}  // namespace pinnace::local
