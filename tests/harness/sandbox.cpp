#include "tests/harness/sandbox.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"

std::ostream& skills::operator<<(std::ostream& stream, const Path& path) {
  return stream << path.string();
}

namespace skills::test {
namespace {

constexpr std::string_view linkMark = "-> ";

MATCHER_P2(EndsWithCodeAndText, code, text, fmt::format("exits with {} and prints \"{}\"", code, text)) {
  return arg.exitCode == code && (arg.out + arg.err).find(text) != std::string::npos;
}

void readFilesInto(Files& files, const Path& folder, const std::string& prefix) {
  const std::vector<FolderEntry> entries = listFolder(folder);
  if (entries.empty() && !prefix.empty()) {
    files[prefix] = "";
  }
  for (const auto& [name, kind] : entries) {
    const Path path = folder / name;
    if (name == ".git") {
      continue;
    }
    if (kind == FileKind::Folder) {
      readFilesInto(files, path, prefix + name + "/");
    } else if (kind == FileKind::Link) {
      files[prefix + name] = std::string(linkMark) + readLink(path);
    } else {
      files[prefix + name + (statusOf(path).executable() ? "*" : "")] =
          kind == FileKind::File ? readFile(path) : "";
    }
  }
}

Environment isolatedEnvironment(const Path& root, const Path& home, const Path& project) {
  Environment environment{{{"HOME", home},
                           {"USERPROFILE", home},
                           {"TMPDIR", root / "tmp"},
                           {"TEMP", root / "tmp"},
                           {"GIT_AUTHOR_NAME", "Test"},
                           {"GIT_AUTHOR_EMAIL", "test@example.invalid"},
                           {"GIT_COMMITTER_NAME", "Test"},
                           {"GIT_COMMITTER_EMAIL", "test@example.invalid"},
                           {"GIT_CONFIG_NOSYSTEM", "1"},
                           {"no_proxy", "127.0.0.1,localhost"},
                           {"NO_PROXY", "127.0.0.1,localhost"}},
                          project};
  // Nothing listens on this port, so a test that asks for an outside host fails without leaving the machine.
  for (const char* name : {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}) {
    environment.variables[name] = "http://127.0.0.1:1";
  }
  const Environment real = Environment::ofThisProcess();
  for (const char* name : {"PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS"}) {
    if (const auto value = real.get(name)) {
      environment.variables[name] = *value;
    }
  }
  // Hooks find the program by its name.
  environment.variables["PATH"] =
      builtProgram("skills").parent().string() + platform.searchPathSeparator + environment.variables["PATH"];
  return environment;
}

}  // namespace

Json Outcome::json() const {
  return parseJson(out, {.name = fmt::format("the output `{}` (errors: `{}`)", shorten(out, 400), err)});
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit code " << outcome.exitCode << "\n--- stdout\n"
                << outcome.out << "--- stderr\n"
                << outcome.err;
}

::testing::Matcher<const Outcome&> Exits(int code, const std::string& text) {
  return EndsWithCodeAndText(code, text);
}

::testing::Matcher<const Outcome&> Succeeds(const std::string& text) {
  return Exits(0, text);
}

bool isUnderWine() {
  return platform.name == "windows" && Environment::ofThisProcess().get("WINEPREFIX");
}

Files asOnDisk(const Files& files) {
  Files stored;
  for (const auto& [name, content] : files) {
    stored[platform.hasExecutableBit ? name : name.substr(0, name.rfind('*'))] = content;
  }
  return stored;
}

std::string skillText(const std::string& name, const std::string& body) {
  return fmt::format(
      "---\nname: {0}\ndescription: Does the {0} task. Use when the user asks for it.\n---\n{1}", name, body);
}

void writeFiles(const Path& folder, const Files& files) {
  createFolders(folder);
  for (const auto& [name, content] : files) {
    const bool executable = name.ends_with('*');
    const Path path = folder / name.substr(0, name.size() - (executable ? 1 : 0));
    createFolders(path.parent());
    if (name.ends_with('/')) {
      continue;
    }
    removeTree(path);
    if (content.starts_with(linkMark)) {
      createLink(path, content.substr(linkMark.size()));
    } else {
      File::createNew(path, executable ? 0755 : 0644).write(content);
    }
  }
}

void setMode(const Path& path, std::uint32_t mode) {
  if (platform.hasExecutableBit) {
    std::filesystem::permissions(path.string(), static_cast<std::filesystem::perms>(mode));
  }
}

Files readFiles(const Path& folder) {
  Files files;
  readFilesInto(files, folder, "");
  return files;
}

Sandbox::Sandbox()
    : folder_(realPath(Environment::ofThisProcess().temporaryFolder()), "skills-test-"),
      root(folder_.path()),
      home(root / "home"),
      project(root / "project"),
      environment(isolatedEnvironment(root, home, project)) {
  writeFiles(root, {{"home/", ""}, {"tmp/", ""}});
  newRepository("project");
}

Outcome Sandbox::run(const std::vector<std::string>& arguments) const {
  return runIn(project, arguments);
}

Outcome Sandbox::runIn(const Path& folder, const std::vector<std::string>& arguments) const {
  std::vector<std::string> command{builtProgram("skills")};
  append(command, arguments);
  return execute(folder, command);
}

Outcome Sandbox::execute(const Path& folder, const std::vector<std::string>& command) const {
  ProcessResult result = runProcess({.arguments = command,
                                     .environment = {environment.variables, folder},
                                     .timeout = std::chrono::minutes(5),
                                     .detachFromTerminal = true});
  return {result.exitCode, std::move(result.output), std::move(result.errors)};
}

std::string Sandbox::git(const Path& folder, const std::vector<std::string>& arguments) const {
  std::vector<std::string> command{"git"};
  append(command, arguments);
  const Outcome outcome = execute(folder, command);
  if (outcome.exitCode != 0) {
    throw std::runtime_error(fmt::format("`{}` failed: {}{}", join(command, " "), outcome.out, outcome.err));
  }
  return std::string(trim(outcome.out));
}

Path Sandbox::newRepository(const std::string& name) const {
  Path folder = root / name;
  // The least that git accepts. Writing it saves every test a process.
  writeFiles(
      folder / ".git",
      {{"HEAD", "ref: refs/heads/main\n"},
       {"config", fmt::format("[core]\n\trepositoryformatversion = 0\n\tfilemode = {}\n\tbare = false\n",
                              platform.hasExecutableBit)},
       {"objects/", ""},
       {"refs/heads/", ""}});
  return folder;
}

Path Sandbox::folderWith(const std::string& name, const Files& files) const {
  Path folder = root / name;
  for (const FolderEntry& entry : listFolder(folder)) {
    if (entry.name != ".git") {
      removeTree(folder / entry.name);
    }
  }
  writeFiles(folder, files);
  return folder;
}

}  // namespace skills::test
