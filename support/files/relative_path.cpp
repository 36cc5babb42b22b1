#include "support/files/relative_path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool hasOnlyPathCharacters(std::string_view text) {
  bool ascii = true;
  unsigned char previous = 0;
  for (const unsigned char byte : text) {
    const bool isC1Control = previous == 0xC2 && byte < 0xA0;
    if (byte < 0x20 || byte == 0x7F || byte == '\\' || isC1Control) {
      return false;
    }
    ascii = ascii && byte < 0x80;
    previous = byte;
  }
  return ascii || isValidUtf8(text);
}

/// `base` followed by the parts of `reference`.
std::optional<std::string> walk(std::string base, std::string_view reference, bool mayClimb) {
  if (reference.starts_with('/') || !hasOnlyPathCharacters(reference)) {
    return std::nullopt;
  }
  while (!reference.empty()) {
    const std::string_view part = reference.substr(0, reference.find('/'));
    reference.remove_prefix(std::min(reference.size(), part.size() + 1));
    if (part == "..") {
      if (!mayClimb || base.empty()) {
        return std::nullopt;
      }
      const auto slash = base.rfind('/');
      base.resize(slash == std::string::npos ? 0 : slash);
    } else if (!part.empty() && part != ".") {
      base += base.empty() ? "" : "/";
      base += part;
    }
  }
  return base;
}

}  // namespace

std::optional<RelativePath> RelativePath::parse(std::string_view text) {
  auto normal = walk({}, text, false);
  return normal ? std::optional(RelativePath(std::move(*normal))) : std::nullopt;
}

RelativePath RelativePath::require(std::string_view text) {
  if (auto path = parse(text)) {
    return std::move(*path);
  }
  throw Error(ExitCode::Unverified, fmt::format("unsafe path `{}`", shorten(printableLine(text), 200)),
              "a path must be relative UTF-8, without `..`, backslashes or control characters: "
              "ask the source's author to rename it");
}

std::size_t RelativePath::depth() const {
  return empty() ? 0 : 1 + std::ranges::count(text_, '/');
}

std::string_view RelativePath::fileName() const {
  return std::string_view(text_).substr(text_.rfind('/') + 1);
}

RelativePath RelativePath::parent() const {
  const auto slash = text_.rfind('/');
  return RelativePath(slash == std::string::npos ? std::string() : text_.substr(0, slash));
}

RelativePath RelativePath::operator/(const RelativePath& tail) const {
  return RelativePath(empty() || tail.empty() ? text_ + tail.text_ : text_ + '/' + tail.text_);
}

RelativePath RelativePath::operator/(std::string_view tail) const {
  return *this / require(tail);
}

std::optional<RelativePath> RelativePath::resolve(std::string_view reference) const {
  auto normal = walk(text_, reference, true);
  return normal ? std::optional(RelativePath(std::move(*normal))) : std::nullopt;
}

bool RelativePath::isWithin(const RelativePath& folder) const {
  return folder.empty() || (text_.starts_with(folder.text_) &&
                            (text_.size() == folder.text_.size() || text_[folder.text_.size()] == '/'));
}

RelativePath RelativePath::relativeTo(const RelativePath& folder) const {
  return folder.empty() ? *this : RelativePath(text_.substr(std::min(text_.size(), folder.text_.size() + 1)));
}

std::optional<std::string> windowsNameProblem(std::string_view name) {
  if (const std::size_t at = name.find_first_of("<>:\"|?*"); at != name.npos) {
    return fmt::format("it holds `{}`", name[at]);
  }
  if ((name.ends_with('.') && name != "." && name != "..") || name.ends_with(' ')) {
    return name.ends_with('.') ? "it ends in a dot" : "it ends in a space";
  }
  const std::string stem = lowerAscii(trim(name.substr(0, name.find('.'))));
  const bool isPort = stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) &&
                      stem[3] >= '1' && stem[3] <= '9';
  if (isPort || stem == "con" || stem == "prn" || stem == "aux" || stem == "nul") {
    return fmt::format("`{}` is the name of a device", stem);
  }
  return std::nullopt;
}

}  // namespace skills
