#pragma once

#include <memory>
#include <string_view>

#include "support/files/blob.hpp"
#include "support/files/file_tree.hpp"
#include "support/files/source_tree.hpp"

namespace skills {

/// Writes a tar.gz that depends on nothing but the files' paths, bytes and executable bits.
void packTree(const FileTree& files, const ChunkSink& sink);
Blob packTree(const FileTree& files, Spool& spool);

/// Whether the first bytes are those of a zip, a tar or a gzip stream.
bool looksLikeArchive(const Blob& content);

/// Reads a zip, tar or tar.gz, told by its content. Nothing is written but to `spool`. Of a mode, only the
/// executable bit is kept. Throws an `Unverified` error that starts with `name` for an archive that is
/// damaged or past a limit, or holds an absolute path, "..", a link that leaves it, a device, or names that
/// would collide on a disk that ignores case.
std::shared_ptr<SourceTree> unpackArchive(const Blob& archive, Spool& spool, std::string_view name);
/// The same for an archive that anyone may have made. If all lies in one folder, that folder is the root.
/// `__MACOSX` and `._*` are left out, and links and collisions are left to `SourceTree::requireSafe`.
std::shared_ptr<SourceTree> unpackDownload(const Blob& archive, Spool& spool, std::string_view name);

/// What to do about names that differ only in case or Unicode form.
enum class NameClashes {
  Refuse,
  Allow,  ///< For a copy that was packed on this machine, or that is checked later.
};

/// The reverse of `packTree`: as `unpackArchive`, but refuses every symbolic link.
FileTree unpackFiles(const Blob& archive, Spool& spool, std::string_view name,
                     NameClashes clashes = NameClashes::Refuse);

/// Throws what unpacking would throw for an archive of these files, so that none such is published.
void requireUnpackable(const FileTree& files, std::string_view name);

}  // namespace skills
