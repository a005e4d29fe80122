#include <sstream>

#include <absl/strings/str_format.h>
#include <boost/property_tree/xml_parser.hpp>

#include "tools/drill/markup_text.h"
#include "tools/drill/reports.h"

namespace pinnace::drill {

std::string JUnitReport(const std::vector<TestCase>& cases) {
  boost::property_tree::ptree root;
  auto& suite = root.put("testsuites.testsuite", "");
  suite.put("<xmlattr>.name", "pinnace drill");
  suite.put("<xmlattr>.tests", cases.size());
  suite.put("<xmlattr>.failures", absl::c_count_if(cases, [](const TestCase& each) {
              return each.failure() != nullptr;
            }));
  suite.put("<xmlattr>.errors",
            absl::c_count_if(cases, [](const TestCase& each) { return !each.error.empty(); }));
  for (const TestCase& each : cases) {
    auto& test = suite.add("testcase", "");
    test.put("<xmlattr>.classname", MarkupText(each.drill));
    test.put("<xmlattr>.name", each.name);
    test.put("<xmlattr>.time", absl::StrFormat("%.3f", absl::ToDoubleSeconds(each.took)));
    if (const Outcome::Failure* failure = each.failure()) {
      test.put("failure", MarkupText(failure->details))
          .put("<xmlattr>.message", MarkupText(failure->headline));
    }
    if (!each.error.empty()) test.put("error.<xmlattr>.message", MarkupText(each.error));
    if (each.outcome) {
      test.put("system-out", MarkupText(each.outcome->timeline + each.availability));
    }
  }
  std::ostringstream xml;
  boost::property_tree::write_xml(xml, root);
  return xml.str() + "\n";
}

}  // namespace pinnace::drill
