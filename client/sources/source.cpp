#include "client/sources/source.hpp"

#include "support/http/url.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Escapes what has a meaning in source text.
std::string escaped(std::string_view part) {
  std::string text = replaceAll(part, "%", "%25");
  for (const char* mark : {"#", "@", "?", ":"}) {
    text = replaceAll(text, mark, percentEncode(mark));
  }
  return text;
}

std::string gitIdentity(const Source& source) {
  constexpr std::string_view github = "https://github.com/";
  constexpr std::string_view ending = ".git";
  const std::string_view url = source.location;
  if (url.starts_with(github) && url.ends_with(ending)) {
    const std::string_view repository = url.substr(github.size(), url.size() - github.size() - ending.size());
    if (split(repository, '/').size() == 2) {
      return std::string(repository) + (source.subpath.empty() ? "" : "/" + escaped(source.subpath));
    }
  }
  const auto parts = Url::parse(url);
  const bool readsAsWeb =
      parts && parts->isHttp() && !url.ends_with(ending) && url.find("/_git/") == std::string_view::npos;
  return (readsAsWeb ? "git+" : "") + source.location +
         (source.subpath.empty() ? "" : "//" + escaped(source.subpath));
}

}  // namespace

std::string Source::identity() const {
  if (kind == Kind::Git) {
    return gitIdentity(*this);
  }
  return kind == Kind::Marketplace && !marketplace.empty() ? location + "@" + marketplace : location;
}

std::string Source::text() const {
  return ref.empty() ? identity() : identity() + "#" + escaped(ref);
}

Trust trustOf(Source::Kind kind) {
  if (kind == Source::Kind::Git) {
    return Trust::Commit;
  }
  return kind == Source::Kind::Web ? Trust::Digest : Trust::Local;
}

std::string_view describe(Trust trust) {
  switch (trust) {
    case Trust::Signed:
      return "signed";
    case Trust::Commit:
      return "pinned to a commit";
    case Trust::Digest:
      return "pinned to a digest";
    case Trust::Local:
      break;
  }
  return "local";
}

}  // namespace skills
