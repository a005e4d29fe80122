#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "libs/catalog/catalog.h"
#include "services/api-server/conversion/converter.h"

namespace pinnace::api_server {

// The version in which the result of one write of a batch is wanted.
struct ResultVersion {
  size_t index = 0;
  std::string version;  // As in Write::version.
};

// Returns an entry for each write of a custom object, if the batch asks for objects.
std::vector<ResultVersion> ResultVersionsOf(const WriteBatch& batch);

// Replies with `results`, whose custom objects are now in their wanted versions. If a webhook
// fails, the writes that needed it get an error that says that they were made all the same.
void ConvertResults(Converter& converter, const Catalog& catalog,
                    const std::vector<ResultVersion>& versions, std::vector<WriteResult> results,
                    Reply<std::vector<WriteResult>> reply);

}  // namespace pinnace::api_server
