/// What the system tells a process and does for it. support/unix/ and support/windows/ each implement this.
#pragma once

#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "support/files/path.hpp"

namespace skills {

struct ProcessRequest;
struct ProcessResult;

namespace os {

/// Those of `main` after the program's name, as UTF-8.
std::vector<std::string> argumentsOf(int count, char** words);
/// Each as "NAME=value".
std::vector<std::string> variablesOfThisProcess();
std::error_code findWorkingFolder(Path& folder);
/// By the system's own records. Empty if they have none.
Path homeOfThisUser();
void fillWithRandomBytes(std::span<char> bytes);

/// Takes "libcurl" or "libarchive". Null, with a `reason`, if it cannot be loaded.
void* loadLibrary(const std::string& name, std::string& reason);
void* findSymbol(void* library, const char* name);

bool mayRun(const Path& file);
ProcessResult run(const Path& program, const ProcessRequest& request);
int become(const Path& program, const ProcessRequest& request);

}  // namespace os
}  // namespace skills
