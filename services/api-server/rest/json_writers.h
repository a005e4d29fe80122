#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "libs/codec/object_json.h"
#include "libs/text/json.h"
#include "libs/text/unicode.h"

// Two writers with the same methods, so that code which lays out a JSON value is written once, as a
// template, and can make either text or a tree.
//
//   writer.BeginObject();
//   writer.Key("kind").String("Table");
//   writer.Key("metadata").ApiValue(list_meta);
//   writer.EndObject();
//
// ApiValue() writes a Message or an Object as the Kubernetes API shows it.
namespace pinnace::api_server::rest {

// Appends one line of JSON to a string, and builds nothing else.
class JsonTextWriter {
 public:
  explicit JsonTextWriter(std::string& out) : out_(out) {}

  void BeginObject() { Open('{'); }
  void EndObject() { Close('}'); }
  void BeginArray() { Open('['); }
  void EndArray() { Close(']'); }

  JsonTextWriter& Key(absl::string_view key) {
    String(key);
    out_ += ':';
    needs_comma_ = false;
    return *this;
  }

  void Null() {
    BeginValue();
    out_ += "null";
  }

  void Integer(int64_t number) {
    BeginValue();
    absl::StrAppend(&out_, number);
  }

  void String(absl::string_view text) {
    BeginValue();
    AppendJsonString(text, out_);
  }

  void Value(const Json& value) {
    BeginValue();
    out_ += WriteJson(value);
  }

  template <typename MessageOrObject>
  void ApiValue(const MessageOrObject& value, TypeMeta type_meta = TypeMeta::kInclude) {
    BeginValue();
    AppendJson(value, out_, type_meta);
  }

 private:
  void BeginValue() {
    if (needs_comma_) out_ += ',';
    needs_comma_ = true;
  }

  void Open(char bracket) {
    BeginValue();
    out_ += bracket;
    needs_comma_ = false;
  }

  void Close(char bracket) {
    out_ += bracket;
    needs_comma_ = true;
  }

  std::string& out_;
  bool needs_comma_ = false;  // Whether the next key or value follows a sibling.
};

// Builds a tree in `root`.
class JsonTreeWriter {
 public:
  explicit JsonTreeWriter(Json& root) : root_(root) {}

  void BeginObject() { Open(boost::json::object()); }
  void EndObject() { open_.pop_back(); }
  void BeginArray() { Open(boost::json::array()); }
  void EndArray() { open_.pop_back(); }

  // `key` must stay valid until its value has been begun.
  JsonTreeWriter& Key(absl::string_view key) {
    key_ = key;
    return *this;
  }

  void Null() { AddValue() = nullptr; }
  void Integer(int64_t number) { AddValue() = number; }
  void String(absl::string_view text) { AddValue() = ReplaceInvalidUtf8(text); }
  void Value(const Json& value) { AddValue() = value; }

  template <typename MessageOrObject>
  void ApiValue(const MessageOrObject& value, TypeMeta type_meta = TypeMeta::kInclude) {
    Json json = ToJson(value);
    if (type_meta == TypeMeta::kOmit) json = WithoutTypeMeta(std::move(json.as_object()));
    AddValue() = std::move(json);
  }

 private:
  // Makes a new object, because erasing a member would change the order of the others.
  static boost::json::object WithoutTypeMeta(boost::json::object object) {
    boost::json::object kept;
    for (auto& member : object) {
      if (member.key() == "kind" || member.key() == "apiVersion") continue;
      kept.emplace(member.key(), std::move(member.value()));
    }
    return kept;
  }

  // Returns the place for the next value.
  Json& AddValue() {
    if (open_.empty()) return root_;
    Json& parent = *open_.back();
    if (parent.is_array()) return parent.get_array().emplace_back(nullptr);
    return parent.get_object()[{key_.data(), key_.size()}];
  }

  void Open(Json container) {
    Json& added = AddValue();
    added = std::move(container);
    open_.push_back(&added);
  }

  Json& root_;
  // The objects and arrays that have been begun and not ended, outermost first. Only the last one
  // grows, so the pointers stay valid.
  std::vector<Json*> open_;
  absl::string_view key_;
};

}  // namespace pinnace::api_server::rest
