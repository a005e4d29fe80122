#include <sstream>

#include <absl/strings/str_format.h>
#include <boost/property_tree/xml_parser.hpp>

#include "libs/base/text.h"
#include "libs/codec/unicode.h"
#include "tools/pinnace/drill/reports.h"

namespace pinnace::drill {
namespace {

// XML has no way to write most control characters.
std::string XmlText(const std::string& text) { return Printable(ReplaceInvalidUtf8(text)); }

}  // namespace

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
    test.put("<xmlattr>.classname", XmlText(each.drill));
    test.put("<xmlattr>.name", each.name);
    test.put("<xmlattr>.time", absl::StrFormat("%.3f", absl::ToDoubleSeconds(each.took)));
    if (const Outcome::Failure* failure = each.failure()) {
      test.put("failure", XmlText(failure->details))
          .put("<xmlattr>.message", XmlText(failure->headline));
    }
    if (!each.error.empty()) test.put("error.<xmlattr>.message", XmlText(each.error));
    if (each.outcome) test.put("system-out", XmlText(each.outcome->timeline + each.availability));
  }
  std::ostringstream xml;
  boost::property_tree::write_xml(xml, root);
  return xml.str() + "\n";
}

}  // namespace pinnace::drill
