#include "client/model/source.hpp"

#include <array>

#include "support/text/text.hpp"

namespace skills {

std::string_view describe(Trust trust) {
  constexpr std::array words{"signed", "pinned to a commit", "pinned to a digest", "local"};
  return words.at(static_cast<std::size_t>(trust));
}

std::string escapeSourcePart(std::string_view part) {
  std::string text = replaceAll(part, "%", "%25");
  for (const char* mark : {"#", "@", "?", ":"}) {
    text = replaceAll(text, mark, percentEncode(mark));
  }
  return text;
}

std::string Source::identity() const {
  return kind->identity == nullptr ? location : kind->identity(*this);
}

std::string Source::text() const {
  return ref.empty() ? identity() : identity() + "#" + escapeSourcePart(ref);
}

std::string Pin::revision() const {
  constexpr std::size_t shortLength = 7;
  const std::string shortCommit = commit.substr(0, shortLength);
  if (!version.empty()) {
    // A repository often changes without raising its version, so the commit tells two apart.
    return commit.empty() ? version : version + "+" + shortCommit;
  }
  const auto parsed = Digest::parse(digest);
  return commit.empty() && parsed ? parsed->hex().substr(0, shortLength) : shortCommit;
}

}  // namespace skills
