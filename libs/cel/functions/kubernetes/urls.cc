// Kubernetes' functions on URLs.
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/btree_map.h>

#include "libs/base/text.h"
#include "libs/cel/collections.h"
#include "libs/cel/functions/kubernetes/url.h"
#include "libs/cel/functions/libraries.h"
#include "libs/text/unicode.h"

namespace pinnace::cel {
namespace {

class UrlValue final : public Opaque {
 public:
  UrlValue(Url url, size_t bytes) : url_(std::move(url)), bytes_(bytes) {}

  const Url& url() const { return url_; }

  const Type& type() const override { return kUrlType; }
  Value Equals(const Opaque& other) const override {
    return Value::Bool(url_ == static_cast<const UrlValue&>(other).url_);
  }
  size_t bytes() const override { return bytes_; }

 private:
  const Url url_;
  const size_t bytes_;
};

const Url& TargetUrl(const Call& call) { return call.As<UrlValue>(0).url(); }

// What was percent-encoded need not be UTF-8.
Value DecodedString(absl::string_view text, Context& context) {
  return context.NewString(ReplaceInvalidUtf8(text));
}

Value UrlOfString(const Call& call) {
  const absl::string_view text = call[0].text();
  std::optional<Url> url = ParseUrl(text);
  if (!url) return call.context.NewError(QuotedExcerpt(text) + " is not an absolute URL or path");
  call.context.CountBytes(text.size());
  return Value::Of(call.context.New<UrlValue>(*std::move(url), text.size()));
}

Value GetQuery(const Call& call) {
  Context& context = call.context;
  if (!context.Work(call[0].opaque().bytes())) return Context::Stopped();
  absl::btree_map<std::string, std::vector<Value>> values_by_key;
  for (const auto& [key, value] : TargetUrl(call).QueryPairs()) {
    values_by_key[key].push_back(DecodedString(value, context));
  }
  BuiltMap& query = context.New<BuiltMap>();
  for (const auto& [key, values] : values_by_key) {
    query.Set(DecodedString(key, context), NewList(values, context), context);
  }
  return Value::Of(query);
}

}  // namespace

void AddUrlFunctions(FunctionTable& table) {
  table.Add("url(string) -> URL", UrlOfString, kCopyStringCost);
  table.Add("isURL(string) -> bool", [](const Call& call) {
    call.context.Work(Traversal(call[0].text().size()));
    return Value::Bool(IsRequestUri(call[0].text()));
  });
  table.Add("URL.getScheme() -> string",
            [](const Call& call) { return Value::String(TargetUrl(call).scheme); });
  table.Add("URL.getHost() -> string",
            [](const Call& call) { return DecodedString(TargetUrl(call).host, call.context); });
  table.Add("URL.getHostname() -> string", [](const Call& call) {
    return DecodedString(TargetUrl(call).Hostname(), call.context);
  });
  table.Add("URL.getPort() -> string",
            [](const Call& call) { return Value::String(TargetUrl(call).Port()); });
  table.Add("URL.getEscapedPath() -> string",
            [](const Call& call) { return Value::String(TargetUrl(call).path); });
  table.Add("URL.getQuery() -> map(string, list(string))", GetQuery);
}

}  // namespace pinnace::cel
