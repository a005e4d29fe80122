#include <sstream>

#include <absl/algorithm/container.h>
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
  const auto has_failed = [](const TestCase& run) { return run.failure() != nullptr; };
  const auto has_error = [](const TestCase& run) { return !run.error.empty(); };
  suite.put("<xmlattr>.failures", absl::c_count_if(cases, has_failed));
  suite.put("<xmlattr>.errors", absl::c_count_if(cases, has_error));
  for (const TestCase& run : cases) {
    auto& test = suite.add("testcase", "");
    test.put("<xmlattr>.classname", MarkupText(run.drill));
    test.put("<xmlattr>.name", run.name);
    test.put("<xmlattr>.time", absl::StrFormat("%.3f", absl::ToDoubleSeconds(run.took)));
    if (const Outcome::Failure* failure = run.failure()) {
      auto& element = test.put("failure", MarkupText(failure->details));
      element.put("<xmlattr>.message", MarkupText(failure->headline));
    }
    if (!run.error.empty()) test.put("error.<xmlattr>.message", MarkupText(run.error));
    if (run.outcome) {
      test.put("system-out", MarkupText(run.outcome->timeline + run.availability));
    }
  }
  std::ostringstream xml;
  boost::property_tree::write_xml(xml, root);
  return xml.str() + "\n";
}

}  // namespace pinnace::drill
