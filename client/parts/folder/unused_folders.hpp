#pragma once

#include <string>
#include <vector>

#include "client/parts/render.hpp"

namespace skills {

/// A plugin at the root of a repository comes with that repository's tests, and with hidden folders for other
/// tools. This takes those out of its installed `files`, but for what a part names, and returns their names.
/// A plugin that has something to run keeps all, since a program can use any file.
std::vector<std::string> leaveOutUnusedFolders(const Renderer& renderer, FileTree& files);

}  // namespace skills
