#include "tools/pinnace/output.h"

#include <iostream>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"

namespace pinnace::cli {

void Print(absl::string_view text) { std::cout << Printable(text) << std::flush; }

void PrintWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    std::cerr << "Warning: " << Printable(warning) << "\n";
  }
}

std::string TypeName(const Kind& kind) {
  return absl::StrCat(kind.Singular(), kind.group.empty() ? "" : ".", kind.group);
}

std::string TypedName(const Kind& kind, absl::string_view name) {
  return absl::StrCat(TypeName(kind), "/", name);
}

absl::Status PrintWriteResults(const std::vector<ObjectPtr>& objects,
                               const std::vector<WriteResult>& results, absl::string_view done) {
  std::vector<std::string> errors;
  for (size_t i = 0; i < objects.size(); ++i) {
    PrintWarnings(results[i].warnings);
    if (results[i].status.ok()) {
      Print(absl::StrCat(TypedName(objects[i]->kind(), objects[i]->name()), " ", done, "\n"));
    } else {
      errors.emplace_back(results[i].status.message());
    }
  }
  return JoinErrors(errors);
}

}  // namespace pinnace::cli
