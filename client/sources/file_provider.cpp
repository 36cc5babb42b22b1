#include <fmt/format.h>

#include <map>

#include "cache/archive.hpp"
#include "client/sources/provider.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/files/tree_views.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class FileProvider : public Provider {
 public:
  explicit FileProvider(SourceContext& context) : context_(context) {}

  std::vector<Release> releases(const Source& source) override {
    Release release{.source = source,
                    .name = nameOfSingleFile(source.location),
                    .pin = {.digest = contentOf(source).digest().text()},
                    .trust = Trust::Local};
    release.source.kind = &fileKind;
    return {release};
  }

  Package open(const Release& release) override {
    const Blob& content = contentOf(release.source);
    const std::string shownName = context_.environment.display(release.source.location);
    requirePinned(content.digest(), release.pin, shownName);
    return {.release = release, .tree = openSingleFile(content, shownName, context_.spool)};
  }

 private:
  const Blob& contentOf(const Source& source) {
    const auto known = contents_.find(source.location);
    if (known != contents_.end()) {
      return known->second;
    }
    limits::enforce(limits::archiveBytes, statusOfTarget(source.location).size, source.location);
    return contents_[source.location] = context_.spool.addFile(realPath(source.location));
  }

  SourceContext& context_;
  std::map<std::string, Blob> contents_;
};

/// One command, subagent or rule, which earlier releases took for a skill.
class PromptTree : public TreeView {
 public:
  PromptTree(FileTree files, FileTree asSkill)
      : TreeView(openMemoryTree(std::move(files))), asSkill_(std::move(asSkill)) {}

  std::shared_ptr<SourceTree> asFirstRead() override { return openMemoryTree(asSkill_); }

 private:
  FileTree asSkill_;
};

}  // namespace

bool isArchiveOrSkill(const Blob& content) {
  return looksLikeArchive(content) || (content.size() <= limits::skillDocumentBytes.value &&
                                       parseSkillDocument(content.bytes()).hasFrontmatter);
}

bool isMarketplaceFile(const Blob& content) {
  const std::string text =
      content.size() <= limits::manifestBytes.value ? decodeText(content.bytes()).utf8 : "";
  return trim(text).starts_with('{') && text.find(R"("plugins")") != std::string::npos;
}

std::shared_ptr<SourceTree> openSingleFile(const Blob& content, const std::string& shownName, Spool& spool) {
  if (looksLikeArchive(content)) {
    return unpackDownload(content, spool, shownName);
  }
  if (isMarketplaceFile(content)) {
    return openMemoryTree({{RelativePath::require(marketplaceManifestPlaces().back()), TreeFile{content}}});
  }
  const FileTree asSkill{{RelativePath::require(skillFileName), TreeFile{content}}};
  const std::string path = percentDecode(shownName.substr(0, shownName.find('?')));
  if (const auto file = RelativePath::parse(Path(path).fileName()); file && !promptFolderFor(path).empty()) {
    return std::make_shared<PromptTree>(
        FileTree{{RelativePath::require(promptFolderFor(path)) / *file, TreeFile{content}}}, asSkill);
  }
  if (!isArchiveOrSkill(content)) {
    throw Error(
        ExitCode::Refused,
        fmt::format("{} is neither a zip or tar archive nor a SKILL.md with frontmatter", shownName),
        "a SKILL.md starts with a `---` line, then its name and description, then another `---` line");
  }
  return openMemoryTree(asSkill);
}

std::string nameOfSingleFile(std::string_view path) {
  Path file = path;
  if (equalsIgnoringCase(file.fileName(), skillFileName)) {
    return printableLine(file.parent().fileName());
  }
  file = file.stem();
  return printableLine(file.extension() == ".tar" ? file.stem() : file.string());
}

Digest pinnedDigest(const Pin& pin, const std::string& shownName) {
  const auto digest = Digest::parse(pin.digest);
  if (!digest) {
    throw Error(ExitCode::Unverified, fmt::format("the pin of {} holds no SHA-256 digest", shownName),
                "restore the lock from version control, or add the source again");
  }
  return *digest;
}

void requirePinned(const Digest& found, const Pin& pin, const std::string& shownName) {
  if (const Digest pinned = pinnedDigest(pin, shownName); found != pinned) {
    throw Error(ExitCode::Unverified,
                fmt::format("{} has changed: its digest is {}, but {} was pinned", shownName, found.text(),
                            pinned.text()),
                "if you trust the new content, take it with `skills update`");
  }
}

const SourceKind fileKind{.name = "file", .local = true};

std::unique_ptr<Provider> makeFileProvider(SourceContext& context) {
  return std::make_unique<FileProvider>(context);
}

}  // namespace skills
