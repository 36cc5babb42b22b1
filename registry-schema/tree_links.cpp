#include "registry-schema/tree_links.hpp"

#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// As many as Linux follows.
constexpr int mostLinksInAPath = 40;

void pushParts(std::vector<std::string>& pending, std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '/');
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (!part->empty() && *part != ".") {
      pending.emplace_back(*part);
    }
  }
}

ResolvedPath::Outcome outcomeOf(SourceEntry::Kind kind) {
  if (kind == SourceEntry::Kind::Submodule) {
    return ResolvedPath::Outcome::Submodule;
  }
  return kind == SourceEntry::Kind::File ? ResolvedPath::Outcome::File : ResolvedPath::Outcome::Folder;
}

}  // namespace

ResolvedPath resolveLinks(SourceTree& tree, const RelativePath& path) {
  ResolvedPath place{ResolvedPath::Outcome::Folder, {}};
  std::vector<std::string> pending;
  pushParts(pending, path.text());
  for (int links = 0; !pending.empty();) {
    const std::string part = std::move(pending.back());
    pending.pop_back();
    if (!place.isFolder()) {
      return {place.outcome == ResolvedPath::Outcome::Submodule ? ResolvedPath::Outcome::Submodule
                                                                : ResolvedPath::Outcome::Missing,
              place.path};
    }
    // A working copy's `.git` holds credentials and is no part of what it publishes.
    if ((part == ".." && place.path.empty()) || equalsIgnoringCase(part, ".git")) {
      return {ResolvedPath::Outcome::Outside, {}};
    }
    if (part == "..") {
      place.path = place.path.parent();
      continue;
    }
    const auto name = RelativePath::parse(part);
    const SourceEntry* entry = name ? tree.find(place.path / *name) : nullptr;
    if (!name || entry == nullptr) {
      return {ResolvedPath::Outcome::Missing, {}};
    }
    if (entry->kind != SourceEntry::Kind::Link) {
      place = {outcomeOf(entry->kind), place.path / *name};
      continue;
    }
    const std::string target = tree.linkTarget(place.path / *name);
    if (target.starts_with('/')) {
      return {ResolvedPath::Outcome::Outside, {}};
    }
    if (++links > mostLinksInAPath) {
      return {ResolvedPath::Outcome::Loop, {}};
    }
    pushParts(pending, target);
  }
  return place;
}

bool liesInSubmodule(SourceTree& tree, const RelativePath& path) {
  if (path.empty()) {
    return false;
  }
  if (liesInSubmodule(tree, path.parent())) {
    return true;
  }
  const SourceEntry* entry = tree.find(path);
  return entry != nullptr && entry->isRepository;
}

std::optional<RelativePath> findFirstFile(SourceTree& tree, const RelativePath& folder,
                                          const std::vector<std::string_view>& places) {
  for (const std::string_view place : places) {
    if (ResolvedPath found = resolveLinks(tree, folder / place); found.isFile()) {
      return std::move(found.path);
    }
  }
  return std::nullopt;
}

Blob readSourceFile(SourceTree& tree, const RelativePath& file) {
  try {
    return tree.read(file).content;
  } catch (const Error& error) {
    if (error.code() == ExitCode::Failed) {
      throw UnreadFile(error);
    }
    throw;
  }
}

void rethrowIfUnread(const Error& error) {
  if (dynamic_cast<const UnreadFile*>(&error) != nullptr) {
    throw UnreadFile(error);
  }
}

std::string readManifestBytes(SourceTree& tree, const RelativePath& file) {
  const Blob content = readSourceFile(tree, file);
  limits::enforce(limits::manifestBytes, content.size(), file.text());
  return content.bytes();
}

}  // namespace skills
