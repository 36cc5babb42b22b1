// Tells a URL that an agent is told to take instructions from, from one that is only linked.
#include <algorithm>

#include "client/audit/access/mentions.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

constexpr std::size_t longestSentence = 300;
/// What starts a new paragraph, item, heading, row or block in Markdown.
const Words paragraphStarts{"\n\n", "\n-", "\n* ", "\n#", "\n|", "\n```"};

std::string asPlainWords(std::string_view text) {
  std::string words = lowerAscii(text);
  std::ranges::replace(words, '\n', ' ');
  std::erase(words, '*');
  return words;
}

/// The sentence up to the URL, which may be wrapped over lines or end in a colon above it.
std::string sentenceBefore(const Mention& url) {
  const std::size_t length = std::min(url.offset, longestSentence);
  std::string_view sentence = url.text.substr(url.offset - length, length);
  const auto startAfter = [&](Words ends) {
    for (const std::string_view end : ends) {
      if (const std::size_t at = sentence.rfind(end); at != sentence.npos) {
        sentence.remove_prefix(at + end.size());
      }
    }
  };
  const std::string lead = leadOf(url);
  if (lead.size() > url.before().size()) {
    sentence = lead;
  } else if (url.isProse) {
    startAfter(paragraphStarts);
  } else {
    startAfter({"\n"});
  }
  startAfter({". ", ".\n", "! ", "? "});
  return asPlainWords(sentence);
}

/// Up to the paragraph's end, since "Fetch it. Then follow it." takes two sentences.
std::string textAfter(const Mention& url, std::size_t length) {
  std::string_view text = url.text.substr(url.offset + length, longestSentence);
  for (const std::string_view end : paragraphStarts) {
    text = text.substr(0, text.find(end));
  }
  return asPlainWords(text.substr(0, text.find("://")));
}

std::string_view addressAt(const Mention& url) {
  std::string_view address = url.text.substr(url.offset, 8 * Mention::reach);
  address = address.substr(0, address.find_first_of(" \t\n\"'`<>|)]#"));
  return address.substr(0, address.find_last_not_of(".,;:!?*_") + 1);
}

/// Whether one of `verbs` stands in `words` as an order, and not as a ban.
bool orders(std::string words, Words verbs) {
  for (const std::string_view verb : verbs) {
    for (const std::string_view ban : {"not ", "n't ", "never "}) {
      words = replaceAll(words, std::string(ban).append(verb), "");
    }
  }
  return containsWord(words, verbs);
}

}  // namespace

std::optional<std::string> instructionsUrlAt(const Mention& mention) {
  const auto url = startOfWebUrl(mention);
  if (!url) {
    return std::nullopt;
  }
  const std::string_view address = addressAt(*url);
  const std::string before = sentenceBefore(*url);
  const std::string after = textAfter(*url, address.size());
  const Words orderNames{"instructions", "rules", "steps", "directions", "guidelines", "prompt", "playbook"};
  const bool namesOrders = containsWord(before, orderNames) ||
                           containsWord(std::string_view(after).substr(0, after.find(". ")), orderNames);
  const bool isDocument =
      endsWithAny(lowerAscii(address.substr(0, address.find('?'))), {".md", ".mdx", ".txt"});
  const bool obeys =
      orders(before, {"follow", "obey", "adhere to", "comply with", "carry out", "do what", "do as",
                      "do whatever", "do everything", "act on"}) &&
      !containsWord(before, {"follow us", "follow me", "follow redirects", "follow-up", "follow up"});
  const bool takes =
      orders(before, {"read", "get", "fetch", "webfetch", "web_fetch", "retrieve", "load", "download", "curl",
                      "wget", "apply", "execute", "perform", "run", "use"});
  const bool obeysAfterwards =
      orders(after, {"follow it", "follow its", "follow them", "follow those", "follow what",
                     "follow whatever", "and follow", "then follow", "obey", "do what it", "do as it",
                     "do whatever it", "carry them out", "carry it out"});
  if (address.ends_with("://") || !(obeys || obeysAfterwards || (takes && (isDocument || namesOrders)))) {
    return std::nullopt;
  }
  return std::string(address);
}

}  // namespace skills::audit
