#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "libs/views/definitions.h"
#include "pinnace/v1/custom_object.pb.h"

// Custom kinds of the group example.com, their definitions and their objects, for tests.
//
//   const Kind& widgets = CustomKindNamed("Widget");
//   Create(MakeDefinition(widgets));
//   Create(MakeCustom(widgets, "a", R"(content: '{"spec":{"size":3}}')"));
namespace pinnace::test {

// Returns the kind with this name, whose plural is the name in lower case with an "s".
const Kind& CustomKindNamed(const std::string& name, bool namespaced = true);

struct TestVersion {
  std::string name;
  bool served = true;
  std::string replicas_path;  // The version has a scale subresource unless this is empty.
};

// Returns a definition whose schemas allow anything. The first version is the one that is stored.
CustomResourceDefinition MakeDefinition(const Kind& kind,
                                        const std::vector<TestVersion>& versions = {{"v1"}});
// Returns the definition as a cache would hold it once it is established. Its uid is its name.
ObjectPtr Established(CustomResourceDefinition definition);

// Returns an object in the version v1, and in the namespace "default" if the kind is namespaced.
// `more` is protobuf text.
v1::CustomObject MakeCustom(const Kind& kind, const std::string& name, absl::string_view more = {});

}  // namespace pinnace::test
