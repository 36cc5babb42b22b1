#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "cache/git_remote.hpp"
#include "client/sources/marketplace.hpp"
#include "client/sources/source.hpp"
#include "client/sources/web/downloader.hpp"
#include "registry-schema/version.hpp"
#include "support/files/relative_path.hpp"
#include "support/http/credentials.hpp"
#include "support/http/http.hpp"
#include "support/platform.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Segments = std::span<const std::string_view>;
constexpr auto npos = std::string_view::npos;

[[noreturn]] void reject(
    const std::string& cause,
    std::string hint = "give a plugin's name, owner/repo, a URL, or a path such as ./x") {
  throw Error(ExitCode::Usage, cause, std::move(hint));
}

[[noreturn]] void rejectNotion() {
  reject("Notion pages are not supported as a source",
         "export the page as Markdown, save it as SKILL.md, and add that file");
}

bool isPlainWord(std::string_view word) {
  return !word.empty() && word.front() != '-' && word != "." && word != ".." &&
         std::ranges::all_of(word, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
         });
}

bool isLocalPath(std::string_view typed) {
  const std::string text = platform.hasWindowsPaths ? replaceAll(typed, "\\", "/") : std::string(typed);
  const bool hasDrive = text.size() > 2 && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
                        text[1] == ':' && (text[2] == '\\' || text[2] == '/');
  return text == "." || text == ".." || text.starts_with('/') || text.starts_with("./") ||
         text.starts_with("../") || text.starts_with("~/") || hasDrive;
}

Source localSource(std::string_view text, const Environment& environment) {
  const Path path = Path(text).string().starts_with("~/") ? environment.home() / text.substr(2) : Path(text);
  return {.kind = namesArchiveOrMarkdown(text) ? &fileKind : &folderKind,
          .location = environment.resolve(path).string()};
}

std::vector<std::string_view> segmentsOf(std::string_view path) {
  auto segments = split(path, '/');
  std::erase(segments, "");
  return segments;
}

std::string joinSegments(Segments segments) {
  return fmt::format("{}", fmt::join(segments, "/"));
}

/// A link to a SKILL.md means the skill that the file belongs to.
void setSubpath(Source& source, std::string_view decoded) {
  decoded.remove_prefix(std::min(decoded.find_first_not_of('/'), decoded.size()));
  const auto path = RelativePath::parse(decoded);
  if (!path) {
    reject(fmt::format("`{}` is not a path inside the repository", printableLine(decoded)),
           "give the path from the repository's root, without `..`");
  }
  source.subpath = equalsIgnoringCase(path->fileName(), "SKILL.md") ? path->parent().text() : path->text();
}

/// "REF", "REF@skill" or "@skill". A ref that the URL's path has given wins.
void applyFragment(Source& source, std::string_view fragment) {
  const std::size_t at = fragment.find('@');
  if (source.ref.empty()) {
    source.ref = percentDecode(fragment.substr(0, at));
    // How npm writes a range. No branch or tag can hold a colon.
    constexpr std::string_view rangeMark = "semver:";
    source.ref.erase(0, source.ref.starts_with(rangeMark) ? rangeMark.size() : 0);
  }
  if (at != npos && at + 1 < fragment.size()) {
    source.skills.push_back(percentDecode(fragment.substr(at + 1)));
  }
  if (!source.ref.empty() && !isGitRefName(source.ref) && !isRangeRef(source.ref)) {
    reject(fmt::format("`{}` cannot be a branch, a tag or a commit", printableLine(source.ref)),
           "give a branch, a tag, a full commit id or a range such as ^1.2 after the #");
  }
}

/// What follows the repository in a web page's URL: "tree/REF/path", "blob/REF/path", "commit/ID".
void applyPageTail(Source& source, Segments tail) {
  if (tail.size() > 2 && tail[0] == "releases" && tail[1] == "tag") {
    source.ref = percentDecode(joinSegments(tail.subspan(2)));
  } else if (tail.size() > 1 && (tail[0] == "tree" || tail[0] == "blob" || tail[0] == "commit")) {
    source.ref = percentDecode(tail[1]);
    setSubpath(source, percentDecode(joinSegments(tail.subspan(2))));
  }
}

Source hostedRepository(const std::string& origin, Segments path) {
  std::string repository = joinSegments(path);
  if (repository.ends_with(".git")) {
    repository.resize(repository.size() - 4);
  }
  if (path.size() < 2 || !std::ranges::all_of(path, isPlainWord)) {
    reject(fmt::format("`{}` does not name an owner and a repository", printableLine(repository)));
  }
  return {.kind = &gitKind, .location = fmt::format("{}/{}.git", origin, repository)};
}

std::string shorthandHost(const Environment& environment) {
  return lowerAscii(environment.get("GH_HOST").value_or("github.com"));
}

/// "owner/repo[/path][@skill][#ref[@skill]]".
Source parseShorthand(std::string_view text, const Environment& environment) {
  const std::size_t hash = std::min(text.find('#'), text.size());
  std::string_view path = text.substr(0, hash);
  std::string_view skill;
  // A folder such as "@scope" starts with its '@'; a skill's name follows one.
  for (std::size_t at = path.find('@', 1); at != npos; at = path.find('@', at + 1)) {
    if (path[at - 1] != '/') {
      skill = path.substr(at + 1);
      path = path.substr(0, at);
      break;
    }
  }
  const auto segments = segmentsOf(path);
  const Segments repository = Segments(segments).first(std::min<std::size_t>(segments.size(), 2));
  Source source = hostedRepository("https://" + shorthandHost(environment), repository);
  setSubpath(source, percentDecode(joinSegments(Segments(segments).subspan(2))));
  if (!skill.empty()) {
    source.skills.emplace_back(skill);
  }
  applyFragment(source, text.substr(std::min(hash + 1, text.size())));
  return source;
}

/// A clone URL as it is, where "//" starts a path inside the repository.
Source cloneUrl(const std::string& origin, std::string_view path) {
  const std::size_t divide = path.find("//", 1);
  Source source{.kind = &gitKind, .location = origin + std::string(path.substr(0, divide))};
  while (source.location.size() > origin.size() && source.location.ends_with('/')) {
    source.location.pop_back();
  }
  if (divide != npos) {
    setSubpath(source, percentDecode(path.substr(divide)));
  }
  return source;
}

Source azureRepository(const Url& url) {
  Source source = cloneUrl(url.origin(), url.path);
  if (const std::string path = url.parameter("path"); !path.empty()) {
    setSubpath(source, path);
  }
  const std::string version = url.parameter("version");
  if (version.starts_with("GB") || version.starts_with("GT") || version.starts_with("GC")) {
    source.ref = version.substr(2);
  }
  return source;
}

std::optional<Source> repositoryOfHttpUrl(const Url& url, const Environment& environment) {
  const auto list = segmentsOf(url.path);
  const Segments segments(list);
  if (url.path.find(".git//") != npos) {
    return cloneUrl(url.origin(), url.path);
  }
  const bool isGithub = url.host == "github.com" || url.host == "www.github.com";
  if (isGithub || url.host == shorthandHost(environment)) {
    const std::string origin = isGithub ? "https://github.com" : url.origin();
    Source source = hostedRepository(origin, segments.first(std::min<std::size_t>(segments.size(), 2)));
    applyPageTail(source, segments.subspan(2));
    return source;
  }
  const auto dash = static_cast<std::size_t>(std::ranges::find(list, "-") - list.begin());
  const bool isGitlabPage = dash + 2 < list.size() && (list[dash + 1] == "tree" || list[dash + 1] == "blob");
  if (isGitlabPage || url.host == "gitlab.com") {
    Source source = hostedRepository(url.origin(), segments.first(dash));
    applyPageTail(source, segments.subspan(std::min(dash + 1, list.size())));
    return source;
  }
  if (url.path.find("/_git/") != npos) {
    return azureRepository(url);
  }
  if (!list.empty() && list.back().ends_with(".git")) {
    return cloneUrl(url.origin(), url.path);
  }
  return std::nullopt;
}

Source parseHttpUrl(const Url& url, bool isGit, const Environment& environment) {
  for (const std::string notion : {"notion.so", "notion.com", "notion.site"}) {
    if (url.host == notion || url.host.ends_with("." + notion)) {
      rejectNotion();
    }
  }
  std::optional<Source> source;
  if (isGit) {
    source = cloneUrl(url.origin(), url.path);
  } else if (!isDirectDownload(url)) {
    source = repositoryOfHttpUrl(url, environment);
  }
  if (source) {
    // A page's own anchor, such as "#L10", follows a path that has given the ref already.
    applyFragment(*source, url.fragment);
  } else {
    source = Source{.kind = &webKind, .location = url.resource()};
  }
  source->credentials = percentDecode(url.userInfo);
  return *source;
}

Source parseUrl(Url url, const Environment& environment) {
  const bool isGit = url.scheme.starts_with("git+");
  if (isGit) {
    url.scheme.erase(0, 4);
  }
  if (url.scheme != "file" &&
      (url.host.empty() || url.host.starts_with('-') || url.userInfo.starts_with('-'))) {
    reject("the URL names no host");
  }
  if (url.isHttp()) {
    return parseHttpUrl(url, isGit, environment);
  }
  if (url.scheme == "file" && !isGit && namesArchiveOrMarkdown(url.path)) {
    return localSource(percentDecode(url.path), environment);
  }
  // The user of an ssh URL is part of the address. A password is of no use there, and is dropped.
  const std::string user = url.userInfo.substr(0, url.userInfo.find(':'));
  Source source =
      cloneUrl(fmt::format("{}://{}{}{}", url.scheme, user, user.empty() ? "" : "@", url.host), url.path);
  if (!isGitUrl(source.location)) {
    reject(fmt::format("`{}://` is not a supported kind of URL", url.scheme),
           "use https, http, ssh, git or file");
  }
  applyFragment(source, url.fragment);
  return source;
}

/// "[user@]host:path", as scp and git write it.
Source parseScpAddress(std::string_view text) {
  const std::size_t hash = std::min(text.find('#'), text.size());
  Source source = cloneUrl("", text.substr(0, hash));
  if (!isGitUrl(source.location)) {
    reject("the source is not a git address that may be used",
           "use an https, ssh, git or file URL, or user@host:path; git's remote helpers run commands");
  }
  applyFragment(source, text.substr(std::min(hash + 1, text.size())));
  return source;
}

/// "name[@marketplace][@range]".
Source parsePluginName(std::string_view text) {
  const auto parts = split(text, '@');
  if (!isPlainWord(parts[0]) || parts.size() > 3) {
    reject(fmt::format("`{}` is not a source", printableLine(text)));
  }
  Source source{.kind = &marketplaceKind, .location = std::string(parts[0])};
  Segments rest = Segments(parts).subspan(1);
  if (!rest.empty() && isMarketplaceName(rest.front())) {
    source.marketplace = rest.front();
    rest = rest.subspan(1);
  }
  if (rest.size() > 1 || (rest.size() == 1 && rest.front().empty())) {
    reject(fmt::format("`{}` is not a source", printableLine(text)),
           "write name, name@1.2.3, name@marketplace or name@marketplace@^1.2");
  }
  if (rest.size() == 1 && rest.front() != "latest") {
    source.range = VersionRange::require(rest.front()).text();
  }
  return source;
}

Source parseAsWritten(std::string_view text, const Environment& environment) {
  if (isLocalPath(text)) {
    return localSource(text, environment);
  }
  text = trim(text);
  if (text.empty() || text.starts_with('-') || printableLine(text) != text) {
    reject("the source is empty, starts with a dash or holds a control character");
  }
  if (text == "notion") {
    rejectNotion();
  }
  if (startsLikeUrl(text)) {
    // As for git, the drive in file://C:/a is no host.
    const bool hasDrive =
        platform.hasWindowsPaths && text.starts_with("file://") && Path(text.substr(7)).isAbsolute();
    const auto url = Url::parse(hasDrive ? fileUrlOf(text.substr(7)) : std::string(text));
    if (!url) {
      reject(fmt::format("`{}` is not a valid URL", displayUrl(text)),
             "check its host and port; in a password, write / as %2F, ? as %3F and # as %23");
    }
    return parseUrl(*url, environment);
  }
  if (text.starts_with("github:")) {
    return parseShorthand(text.substr(7), environment);
  }
  if (text.starts_with("gitlab:")) {
    return parseAsWritten(fmt::format("https://gitlab.com/{}", text.substr(7)), environment);
  }
  if (text.starts_with("github.com/") || text.starts_with("www.github.com/") ||
      text.starts_with("gitlab.com/")) {
    return parseAsWritten(fmt::format("https://{}", text), environment);
  }
  const std::size_t mark = text.find_first_of(":/");
  if (mark != npos) {
    return text[mark] == ':' ? parseScpAddress(text) : parseShorthand(text, environment);
  }
  const bool isFile = namesArchiveOrMarkdown(text) && text.find('@') == npos;
  return isFile ? localSource(text, environment) : parsePluginName(text);
}

}  // namespace

Source webSourceOf(const std::string& url) {
  Source source{.kind = &webKind, .location = withMaskedQuery(url)};
  if (source.location != url) {
    source.secretUrl = url;
  }
  return source;
}

Source parseSource(std::string_view text, const Environment& environment) {
  Source source = parseAsWritten(text, environment);
  if (source.kind != &webKind) {
    return source;
  }
  Source masked = webSourceOf(source.location);
  masked.credentials = source.credentials;
  return masked;
}

Source parseStoredSource(std::string_view text, const Path& folder) {
  return parseAsWritten(text, Environment{.workingFolder = folder});
}

std::pair<Source, std::string> parsePluginId(std::string_view id, const Path& projectRoot) {
  std::string plugin;
  const std::size_t separator = id.rfind("::");
  // An IPv6 address holds "::" too, but a bracket follows it.
  if (separator != std::string_view::npos && id.find_first_of("]/", separator) == std::string_view::npos) {
    plugin = id.substr(separator + 2);
    id = id.substr(0, separator);
  }
  return {parseStoredSource(id, projectRoot), plugin};
}

bool isRangeRef(std::string_view ref) {
  return !ref.empty() && (!isGitRefName(ref) || ref.find_first_of("<>=") == 0) && VersionRange::parse(ref);
}

Source sourceOf(const Dependency& dependency) {
  return {.kind = &marketplaceKind,
          .location = dependency.name,
          .marketplace = dependency.marketplace,
          .range = dependency.range};
}

Source folderSource(const Path& folder) {
  return {.kind = &folderKind, .location = folder.string()};
}

}  // namespace skills
