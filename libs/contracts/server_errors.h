#pragma once

#include "libs/base/error_prefix.h"  // IWYU pragma: export

// The text by which `pinnace up` recognises the errors of an api-server that it has started.
//
// An api-server that cannot start ends its log with kErrorPrefix and the cause, on one line. Lines
// of advice may follow. If the server has refused its store, the advice names kStartAfreshFile, and
// also kAcceptStoreFile if the store has objects left: see store_mark.h.
namespace pinnace {

// Begins the message of an error that blames a full disk.
inline constexpr char kFullDiskPrefix[] = "the disk ";

}  // namespace pinnace
