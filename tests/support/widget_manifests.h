#pragma once

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/string_view.h>

#include "libs/base/files.h"

// YAML documents of the custom kind Widget, each of which ends with a "---" line.
namespace pinnace::test {

// Returns the definition, with the text `from` replaced by `to`.
inline std::string WidgetDefinitionYaml(absl::string_view from = "", absl::string_view to = "") {
  const std::string text = ReadFile("tests/data/widget-definition.yaml").value();
  return absl::StrCat(absl::StrReplaceAll(text, {{from, to}}), "---\n");
}

// Returns the Widget "a", whose fourth line is the first of `body`.
inline std::string WidgetYaml(absl::string_view body, absl::string_view version = "v1") {
  return absl::StrCat("apiVersion: example.com/", version, "\nkind: Widget\nmetadata: {name: a}\n",
                      body, "\n---\n");
}

}  // namespace pinnace::test
