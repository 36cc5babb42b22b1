#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// Named files as one run of bytes, which can be embedded, or replaced at a stroke. Names hold no line break.
/// The views lead into the bytes that were unpacked, or into whatever is to be packed.
using FileBundle = std::map<std::string_view, std::string_view>;

/// A line "skills-bundle 1", and for each file a line "SIZE NAME", the bytes and a line break.
std::string packBundle(const FileBundle& files);
/// Empty if the bytes are damaged. Throws `Failed` for a newer format.
std::optional<FileBundle> unpackBundle(std::string_view bytes, std::string_view origin);

}  // namespace skills
