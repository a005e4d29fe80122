#include "libs/cel/json_view.h"

#include <optional>

namespace pinnace::cel {
namespace {

class JsonList final : public List {
 public:
  explicit JsonList(const boost::json::array& items) : items_(items) {}

  size_t size() const override { return items_.size(); }
  Value At(size_t index, Context& context) const override {
    return ViewJson(items_[index], context);
  }

 private:
  const boost::json::array& items_;
};

class JsonMap final : public Map {
 public:
  explicit JsonMap(const boost::json::object& members) : members_(members) {}

  size_t size() const override { return members_.size(); }
  Value KeyAt(size_t index, Context& /*context*/) const override {
    return Value::String(View(members_.begin()[index].key()));
  }
  std::optional<Value> Find(Value key, Context& context) const override {
    if (!key.is(Kind::kString)) return std::nullopt;
    const Json* member = members_.if_contains({key.text().data(), key.text().size()});
    if (member == nullptr) return std::nullopt;
    return ViewJson(*member, context);
  }

 private:
  const boost::json::object& members_;
};

}  // namespace

Value ViewJson(const Json& json, Context& context) {
  switch (json.kind()) {
    case boost::json::kind::null:
      break;
    case boost::json::kind::bool_:
      return Value::Bool(json.get_bool());
    case boost::json::kind::int64:
      return Value::Int(json.get_int64());
    case boost::json::kind::uint64:
      return Value::Double(static_cast<double>(json.get_uint64()));
    case boost::json::kind::double_:
      return Value::Double(json.get_double());
    case boost::json::kind::string:
      return Value::String(View(json.get_string()));
    case boost::json::kind::array:
      return Value::Of(context.New<JsonList>(json.get_array()));
    case boost::json::kind::object:
      return Value::Of(context.New<JsonMap>(json.get_object()));
  }
  return {};
}

}  // namespace pinnace::cel
