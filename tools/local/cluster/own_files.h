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

// Returns the name of each process that the control plane of any cluster may have: with or without
// --ha, on either store.
std::vector<std::string> PossibleControlPlane();

// Returns the processes that the folder's settings name, and any other that Pinnace has started
// there.
std::vector<std::string> OwnProcesses(const ClusterFolder& folder);

// Returns whether data/ holds a database that Pinnace wrote, as when one was copied to a new
// folder.
bool HasOwnDatabase(const ClusterFolder& folder);

// FilesOfProcess(), SharedFiles() and DatabaseFiles() list files that may exist, in an order in
// which they can be deleted.

// Returns the files of one process: its log, lock, credentials and so on.
Paths FilesOfProcess(const ClusterFolder& folder, const std::string& name);
// Returns the files that clients read, the authority's files, and those that all processes share.
Paths SharedFiles(const ClusterFolder& folder);
// Returns the files of the api-server's database, and of any database that it has set aside.
Paths DatabaseFiles(const ClusterFolder& folder);

// Returns the folder that a member of the cluster's own etcd makes, and fills with names of its
// choosing.
std::filesystem::path EtcdMemberFolder(const ClusterFolder& folder, const std::string& member);

// Deletes the files, and then each of their folders inside `folder` that is empty. A link to a
// folder is the user's, and stays.
absl::Status DeleteOwnFiles(const ClusterFolder& folder, const Paths& files);

}  // namespace pinnace::local
