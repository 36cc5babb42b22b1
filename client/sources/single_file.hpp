#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "client/sources/source.hpp"

/// Sources that are one file, on disk or downloaded: an archive or a lone SKILL.md.
namespace skills {

bool isArchiveOrSkill(const Blob& content);
/// An archive less its lone top folder, or a tree with just a SKILL.md. `shownName` is for errors.
std::shared_ptr<SourceTree> openSingleFile(const Blob& content, const std::string& shownName, Spool& spool);
/// "pdf" for "tools/pdf.tar.gz" and for "tools/pdf/SKILL.md".
std::string nameOfSingleFile(std::string_view path);

/// Throws `Unverified` unless `pin` holds a digest.
Digest pinnedDigest(const Pin& pin, const std::string& shownName);
/// Throws `Unverified` unless `pin` holds this digest.
void requirePinned(const Digest& found, const Pin& pin, const std::string& shownName);

}  // namespace skills
