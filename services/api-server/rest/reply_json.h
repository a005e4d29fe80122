#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <boost/json/object.hpp>

#include "libs/text/json.h"
#include "services/api-server/rest/reply_content.h"

// The JSON form of reply content, as one line of text or as a tree. The two always hold the same
// value. Text is the faster; pretty JSON and YAML need the tree.
namespace pinnace::api_server::rest {

void AppendContentJson(const ReplyContent& content, std::string& out);
Json ContentToJson(const ReplyContent& content);

// Appends the members that precede a list's items, with no brace before them or comma after them.
void AppendListHeaderMembers(const ListHeader& header, std::string& out);
// Returns an object with the members that precede a list's items.
boost::json::object ListHeaderToJson(const ListHeader& header);

// Returns the name of the member that holds a list's items: "items", or "rows" for a Table.
absl::string_view ItemsKeyOf(const ListHeader& header);

}  // namespace pinnace::api_server::rest
