#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace skills::audit {

/// The words of a line outside its code, in lower case and without the punctuation around them.
std::vector<std::string> proseWords(std::string_view line);

/// Whether Markdown's prose is in English, Portuguese or Spanish, or is too short to tell.
bool isInKnownLanguage(std::string_view markdown);

}  // namespace skills::audit
