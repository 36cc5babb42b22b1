#include "client/audit/own_paths.hpp"

#include <algorithm>

#include "client/audit/text/words.hpp"

namespace skills::audit {

std::optional<std::string_view> afterRootPrefix(std::string_view path, const std::string& skillName) {
  const std::string installed = "skills/" + skillName + "/";
  if (const auto at = path.find(installed); at != path.npos && (at == 0 || path[at - 1] == '/')) {
    return path.substr(at + installed.size());
  }
  const auto slash = path.find('/');
  const std::string first = lowerAscii(path.substr(0, slash));
  const bool namesThisSkill = containsAny(first, {"skill", "basedir", "base_dir"}) &&
                              !containsAny(first, {"skills", "name", "other"});
  if (slash != path.npos && startsWithAny(first, {"$", "{", "<"}) && namesThisSkill) {
    return path.substr(slash + 1);
  }
  return std::nullopt;
}

bool isPattern(std::string_view path) {
  return path.find_first_of("*{}<>$%") != path.npos || containsAny(path, {"...", "…"});
}

bool hasExtension(std::string_view path) {
  const auto last = path.find_last_of("./");
  return last != path.npos && path[last] == '.' && last + 1 < path.size();
}

std::optional<RelativePath> findMentioned(const Subject& subject, const RelativePath& file,
                                          std::string_view path) {
  const auto rooted = afterRootPrefix(path, subject.place.name);
  for (const auto& target :
       {rooted ? std::nullopt : file.parent().resolve(path), RelativePath().resolve(rooted.value_or(path))}) {
    if (target && subject.has(*target)) {
      return target;
    }
  }
  return std::nullopt;
}

bool isIllustration(const TextLine& line, const PathMention& mention) {
  constexpr std::size_t reach = 300;
  const std::size_t start = mention.column - std::min(mention.column, reach);
  const std::string before =
      replaceAll(lowerAscii(line.text.substr(start, mention.column - start)), "e.g.", "such as");
  const auto sentenceEnd = before.rfind(". ");
  const std::string sentence = withoutCode(before.substr(sentenceEnd == before.npos ? 0 : sentenceEnd));
  const bool isLinkShownAsCode = before.ends_with("](");
  return isLinkShownAsCode ||
         containsAny(sentence, {"such as", "for example", "**example**:", "**examples**:"}) ||
         endsWithAny(trim(sentence),
                     {"like", "create", "create a", "save as", "save to", "write to", "your"}) ||
         containsAny(line.text.substr(mention.column, reach), {" would be "});
}

}  // namespace skills::audit
