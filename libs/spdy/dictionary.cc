#include "libs/spdy/dictionary.h"

#include <absl/strings/str_split.h>

namespace pinnace::spdy {
namespace {

// The dictionary begins with these words. Each comes after its length in four bytes, as in a header
// block.
constexpr char kDictionaryWords[] =
    "options|head|post|put|delete|trace|accept|accept-charset|accept-encoding|accept-language|acc"
    "ept-ranges|age|allow|authorization|cache-control|connection|content-base|content-encoding|co"
    "ntent-language|content-length|content-location|content-md5|content-range|content-type|date|e"
    "tag|expect|expires|from|host|if-match|if-modified-since|if-none-match|if-range|if-unmodified"
    "-since|last-modified|location|max-forwards|pragma|proxy-authenticate|proxy-authorization|ran"
    "ge|referer|retry-after|server|te|trailer|transfer-encoding|upgrade|user-agent|vary|via|warni"
    "ng|www-authenticate|method|get|status|200 OK|version|HTTP/1.1|url|public|set-cookie|keep-ali"
    "ve|origin";

// The remainder of the dictionary, which is plain text.
constexpr char kDictionaryText[] =
    "10010120120220520630030230330430530630740240540640740840941041141241341441541641750250450520"
    "3 Non-Authoritative Information204 No Content301 Moved Permanently400 Bad Request401 Unautho"
    "rized403 Forbidden404 Not Found500 Internal Server Error501 Not Implemented503 Service Unava"
    "ilableJan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec 00:00:00 Mon, Tue, Wed, Thu, Fri, Sat"
    ", Sun, GMTchunked,text/html,image/png,image/jpg,image/gif,application/xml,application/xhtml+"
    "xml,text/plain,text/javascript,publicprivatemax-age=gzip,deflate,sdchcharset=utf-8charset=is"
    "o-8859-1,utf-,*,enq=0.";

}  // namespace

const std::string& HeaderDictionary() {
  static const std::string dictionary = [] {
    std::string bytes;
    for (const absl::string_view word : absl::StrSplit(kDictionaryWords, '|')) {
      bytes.append(3, '\0');
      bytes.push_back(static_cast<char>(word.size()));
      bytes.append(word.data(), word.size());
    }
    return bytes + kDictionaryText;
  }();
  return dictionary;
}

}  // namespace pinnace::spdy
