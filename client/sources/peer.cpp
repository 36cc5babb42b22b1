#include "client/sources/peer.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "client/sources/source.hpp"
#include "client/sources/web/downloader.hpp"
#include "registry-schema/discovery/installed_skills.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

PeerSource gitSource(const std::string& url, bool inProject) {
  constexpr std::string_view github = "https://github.com/";
  constexpr std::string_view ending = ".git";
  if (url.starts_with(github) && url.ends_with(ending)) {
    return {"github", url.substr(github.size(), url.size() - github.size() - ending.size()),
            inProject ? "" : url};
  }
  return {url.starts_with("https://gitlab.com/") ? "gitlab" : "git", url, url};
}

PeerSource webSource(const std::string& url) {
  const auto parts = Url::parse(url);
  if (!parts || isDirectDownload(*parts) || namesArchiveOrMarkdown(parts->path)) {
    return {"download", url, url};
  }
  const std::string host = parts->hostName();
  return {"well-known", host.substr(host.starts_with("www.") ? 4 : 0), url};
}

constexpr std::string_view asciiOrder =
    " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
/// Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, cedilla, ogonek,
/// macron.
constexpr std::u32string_view accentOrder =
    U"\u0301\u0300\u0306\u0302\u030C\u030A\u0308\u030B\u0303\u0307\u0327\u0328\u0304";

/// Letters that Unicode does not decompose, but ICU sorts as others with an accent.
using Spelling = std::pair<char32_t, std::u32string_view>;
constexpr std::array<Spelling, 7> spellings{{{U'ß', U"s\u0335s"},
                                             {U'æ', U"a\u0335e"},
                                             {U'œ', U"o\u0335e"},
                                             {U'ø', U"o\u0335"},
                                             {U'ł', U"l\u0335"},
                                             {U'đ', U"d\u0335"},
                                             {U'ð', U"d\u0335"}}};

/// The two Japanese syllabaries sort as one, like upper and lower case.
constexpr utf8proc_int32_t firstHiragana = 0x3041;
constexpr utf8proc_int32_t firstKatakana = 0x30A1;
constexpr utf8proc_int32_t lastKatakana = 0x30F6;

/// ICU compares all letters first, then all accents, then all cases.
class CollationKey {
 public:
  void add(utf8proc_int32_t codePoint) {
    const utf8proc_category_t category = utf8proc_category(codePoint);
    if (category == UTF8PROC_CATEGORY_MN) {
      const std::size_t rank =
          std::min(accentOrder.find(static_cast<char32_t>(codePoint)), accentOrder.size());
      accents_ += static_cast<char>(2 + rank);
      return;
    }
    const bool isKatakana = codePoint >= firstKatakana && codePoint <= lastKatakana;
    const utf8proc_int32_t lower =
        isKatakana ? codePoint - firstKatakana + firstHiragana : utf8proc_tolower(codePoint);
    if (const Spelling* spelling = findIf(
            spellings, [&](const Spelling& each) { return each.first == static_cast<char32_t>(lower); })) {
      for (const char32_t part : spelling->second) {
        const auto letter = static_cast<utf8proc_int32_t>(part);
        add(lower == codePoint ? letter : utf8proc_toupper(letter));
      }
      return;
    }
    const bool isSign = category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_SO;
    if (lower < 0x80) {
      letters_ += static_cast<char>(2 * (asciiOrder.find(static_cast<char>(lower)) + 1));
    } else {
      // Other signs follow ASCII's and precede the digits; other letters follow "z".
      letters_ += static_cast<char>(2 * (isSign ? asciiOrder.find('0') : asciiOrder.size()) + 1);
      appendUtf8(letters_, static_cast<char32_t>(lower));
    }
    accents_ += '\1';
    cases_ += lower == codePoint ? '\1' : '\2';
  }

  std::string finish() const { return letters_ + '\0' + accents_ + '\0' + cases_; }

 private:
  std::string letters_;
  std::string accents_;
  std::string cases_;
};

/// A project's lock holds this hash, so it cannot be part of it.
void listHashedFiles(SourceTree& tree, const RelativePath& folder, const InstalledSkills& installed,
                     std::vector<RelativePath>& files) {
  for (const SourceEntry& entry : tree.list(folder)) {
    const RelativePath path = folder / entry.name;
    if (installed.wasWrittenByUs(path)) {
      continue;
    }
    if (entry.kind == SourceEntry::Kind::File) {
      files.push_back(path);
    } else if (entry.kind == SourceEntry::Kind::Folder && entry.name != ".git" &&
               entry.name != "node_modules") {
      listHashedFiles(tree, path, installed, files);
    }
  }
}

}  // namespace

PeerSource peerSourceOf(const LockedPlugin& plugin, const Path& projectRoot) {
  const Source& source = plugin.source;
  if (source.kind == &gitKind) {
    return gitSource(source.location, !projectRoot.empty());
  }
  if (source.kind == &webKind) {
    return webSource(source.location);
  }
  if (source.kind == &marketplaceKind) {
    return {"marketplace", source.identity(), {}};
  }
  if (plugin.owner == Owner::Sync) {
    return {"node_modules", plugin.package, {}};
  }
  return {source.kind == &folderKind ? "local" : "download", portablePath(source.location, projectRoot),
          projectRoot.empty() ? source.location : ""};
}

Source parseGitAddress(const std::string& url, const std::string& ref) {
  const std::string fragment = ref.empty() ? "" : "#" + percentEncode(ref);
  Source source = parseStoredSource(url + fragment, {});
  if (source.kind == &webKind) {
    source = parseStoredSource("git+" + url + fragment, {});
  }
  if (source.kind != &gitKind) {
    throw Error(ExitCode::Failed, "its source is not a git address");
  }
  return source;
}

Source sourceOfPeerEntry(const JsonReader& entry, const Path& root, const Environment& environment) {
  const std::string type = entry.at("sourceType").string();
  const std::string source = entry.at("source").string();
  const std::string ref = entry.stringOr("ref", entry.stringOr("pinnedRef"));
  if (type == "github") {
    return parseGitAddress(entry.stringOr("sourceUrl", "https://github.com/" + source), ref);
  }
  if (type == "git" || type == "gitlab") {
    return parseGitAddress(entry.stringOr("sourceUrl", source), ref);
  }
  if (type == "local" || type == "node_modules") {
    const Path folder = type == "local" ? root / source : root / type / RelativePath::require(source).text();
    return {.kind = &folderKind, .location = environment.resolve(folder).string()};
  }
  if (type != "well-known") {
    entry.at("sourceType").fail(fmt::format("is the unknown `{}`", printableLine(type)));
  }
  const std::string url = entry.stringOr("sourceBaseUrl", entry.stringOr("sourceUrl"));
  Source index = parseStoredSource(url.substr(0, url.find("/.well-known/")), root);
  if (index.kind != &webKind) {
    entry.fail("names no web address");
  }
  return index;
}

std::string peerCollationKey(std::string_view path) {
  CollationKey key;
  for (std::size_t position = 0; position < path.size();) {
    // No canonical decomposition is longer.
    std::array<utf8proc_int32_t, 4> parts{};
    int boundary = 0;
    const auto codePoint = static_cast<utf8proc_int32_t>(nextCodePoint(path, position));
    const utf8proc_ssize_t count =
        utf8proc_decompose_char(codePoint, parts.data(), parts.size(), UTF8PROC_DECOMPOSE, &boundary);
    std::for_each_n(parts.begin(), std::clamp<utf8proc_ssize_t>(count, 0, parts.size()),
                    [&](utf8proc_int32_t part) { key.add(part); });
  }
  return key.finish();
}

std::string peerHashOf(SourceTree& tree, const RelativePath& folder) {
  std::vector<RelativePath> files;
  listHashedFiles(tree, folder, InstalledSkills(tree, folder), files);
  tree.prefetch(files);
  std::multimap<std::string, RelativePath> ordered;
  for (const RelativePath& file : files) {
    ordered.emplace(peerCollationKey(file.relativeTo(folder).text()), file);
  }
  Hasher hasher;
  for (const auto& [key, file] : ordered) {
    hasher.update(file.relativeTo(folder).text());
    tree.read(file).content.stream([&](std::string_view chunk) { hasher.update(chunk); });
  }
  return hasher.finish().hex();
}

}  // namespace skills
