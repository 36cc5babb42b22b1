#include "support/files/path.hpp"

#include <algorithm>
#include <utility>

#include "support/platform.hpp"

namespace skills {
namespace {

bool startsWithDrive(std::string_view text) {
  return text.size() >= 3 && text.substr(1, 2) == ":/" && (text[0] | 0x20) >= 'a' && (text[0] | 0x20) <= 'z';
}

void respellWindowsPath(std::string& text) {
  std::ranges::replace(text, '\\', '/');
  if (text.starts_with("//?/UNC/")) {
    text.erase(2, 6);
  } else if (text.starts_with("//?/")) {
    text.erase(0, 4);
  } else if (text.starts_with('/') && startsWithDrive(std::string_view(text).substr(1))) {
    text.erase(0, 1);  // As in a file: URL.
  }
  if (startsWithDrive(text)) {
    text[0] = static_cast<char>(text[0] & ~0x20);
  }
}

}  // namespace

Path::Path(std::string text) : text_(std::move(text)) {
  if (platform.hasWindowsPaths) {
    respellWindowsPath(text_);
  }
  // Two slashes in front name a share on Windows.
  if (const std::size_t first = text_.find("//", platform.hasWindowsPaths ? 1 : 0); first != text_.npos) {
    const auto areSlashes = [](char left, char right) { return left == '/' && right == '/'; };
    text_.erase(std::unique(text_.begin() + static_cast<std::ptrdiff_t>(first), text_.end(), areSlashes),
                text_.end());
  }
}

std::size_t Path::rootLength() const {
  if (platform.hasWindowsPaths && startsWithDrive(text_)) {
    return 3;
  }
  if (text_.starts_with("//")) {
    const std::size_t share = text_.find('/', 2);
    const std::size_t end = share == text_.npos ? share : text_.find('/', share + 1);
    return end == text_.npos ? text_.size() : end + 1;
  }
  return text_.starts_with('/') ? 1 : 0;
}

std::size_t Path::fileNameStart() const {
  return std::max(rootLength(), text_.rfind('/') + 1);
}

Path Path::parent() const {
  const std::size_t root = rootLength();
  const std::size_t start = fileNameStart();
  Path folder;
  folder.text_ = text_.substr(0, start > root ? start - 1 : root);
  return folder;
}

std::string Path::fileName() const {
  return text_.substr(fileNameStart());
}

std::string Path::extension() const {
  const std::string name = fileName();
  const std::size_t dot = name.rfind('.');
  return dot == name.npos || dot == 0 || name == ".." ? "" : name.substr(dot);
}

std::string Path::stem() const {
  const std::string name = fileName();
  return name.substr(0, name.size() - extension().size());
}

Path Path::withExtension(std::string_view wanted) const {
  return text_.substr(0, text_.size() - extension().size()).append(wanted);
}

Path Path::withoutRoot() const {
  std::string rest = text_.substr(std::min(text_.size(), text_.find_first_not_of('/')));
  return isAbsolute() && startsWithDrive(text_) ? rest.erase(1, 1) : rest;
}

std::vector<std::string_view> Path::parts() const {
  std::vector<std::string_view> found;
  std::string_view rest = text_;
  if (const std::size_t root = rootLength(); root > 0) {
    found.push_back(rest.substr(0, root));
    rest.remove_prefix(root);
  }
  while (!rest.empty()) {
    found.push_back(rest.substr(0, rest.find('/')));
    rest.remove_prefix(std::min(rest.size(), found.back().size() + 1));
  }
  return found;
}

Path Path::normal() const {
  Path result;
  for (const std::string_view part : parts()) {
    if (part == ".." && !result.empty() && result.fileName() != "..") {
      result = result.parent();
    } else if (part != ".") {
      result /= part;
    }
  }
  return result.empty() && !empty() ? "." : result;
}

Path Path::relativeTo(const Path& base) const {
  const std::vector<std::string_view> ours = parts();
  const std::vector<std::string_view> theirs = base.parts();
  auto [down, up] = std::ranges::mismatch(ours, theirs);
  if (down == ours.begin() && (isAbsolute() || base.isAbsolute())) {
    return {};
  }
  std::ptrdiff_t climb = 0;
  for (; up != theirs.end(); ++up) {
    climb += *up == ".." ? -1 : static_cast<int>(*up != ".");
  }
  if (climb < 0) {
    return {};
  }
  Path way;
  for (; climb > 0; --climb) {
    way /= "..";
  }
  for (; down != ours.end(); ++down) {
    way /= *down;
  }
  return way.empty() ? "." : way;
}

Path& Path::operator/=(const Path& tail) {
  if (tail.isAbsolute()) {
    return *this = tail;
  }
  if (!empty() && text_.back() != '/') {
    text_ += '/';
  }
  text_ += tail.text_;
  return *this;
}

std::strong_ordering Path::compare(const Path& other) const {
  const auto [ours, theirs] = std::ranges::mismatch(text_, other.text_);
  if (ours == text_.end() || theirs == other.text_.end()) {
    return text_.size() <=> other.text_.size();
  }
  const auto rank = [](unsigned char byte) { return byte == '/' ? -1 : byte; };
  return rank(*ours) <=> rank(*theirs);
}

bool isWithin(const Path& path, const Path& folder) {
  std::string_view start = folder.string();
  start.remove_suffix(start.ends_with('/') ? 1 : 0);
  const std::string& text = path.string();
  return folder.empty() || (text.starts_with(start) &&
                            (text.size() == start.size() ? !text.empty() : text[start.size()] == '/'));
}

std::string fileUrlOf(const Path& path) {
  return (startsWithDrive(path.string()) ? "file:///" : "file://") + path.string();
}

}  // namespace skills
