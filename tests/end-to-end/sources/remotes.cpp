#include "tests/end-to-end/sources/remotes.hpp"

#include "support/collections.hpp"

namespace skills::test {

RemotesTest::RemotesTest() {
  std::string config =
      "[uploadpack]\nallowFilter = true\n[url \"file://" + (root / "remotes").string() + "/\"]\n";
  for (const char* prefix : {"https://github.com/", "git@github.com:", "ssh://git@github.com/",
                             "https://gitlab.com/", "https://dev.azure.com/"}) {
    config += std::string("insteadOf = ") + prefix + "\n";
  }
  replaceFile(root / "gitconfig", config);
  environment.variables["GIT_CONFIG_GLOBAL"] = (root / "gitconfig").string();
  // Whatever the rules above miss fails, and never leaves the machine.
  environment.variables["GIT_ALLOW_PROTOCOL"] = "file";
}

Path RemotesTest::remoteFolder(const std::string& repository) const {
  return root / "remotes" / (repository + ".git");
}

std::string RemotesTest::push(const std::string& repository, const Files& files) const {
  folderWith("remotes/" + repository + ".git", files);
  return commitAll(repository);
}

std::string RemotesTest::commitAll(const std::string& repository) const {
  const Path folder = remoteFolder(repository);
  if (!statusOf(folder / ".git").exists()) {
    git(folder, {"init", "-q", "-b", "main"});
  }
  git(folder, {"add", "-Af"});
  git(folder, {"commit", "--allow-empty", "-qm", "Change"});
  return git(folder, {"rev-parse", "HEAD"});
}

std::string RemotesTest::archiveOf(const std::string& name, const Files& files) const {
  push("archives", files);
  git(remoteFolder("archives"), {"archive", "-o", (root / name).string(), "HEAD"});
  return readFile(root / name);
}

Outcome RemotesTest::add(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), "add");
  append(arguments, std::vector<std::string>{"-y", "-a", "claude-code"});
  return run(arguments);
}

Files RemotesTest::installed() const {
  return readFiles(project / ".claude/skills");
}

Files RemotesTest::restored(bool warm, int exitCode) {
  const std::string name = "clone-" + std::to_string(++clones_);
  const Path clone = newRepository(name);
  writeFiles(clone, {{"skills.json", readFile(project / "skills.json")},
                     {"skills.lock", readFile(project / "skills.lock")}});
  const Environment own = environment;
  std::vector<std::string> arguments{"install", "--frozen"};
  if (warm) {
    // The installer's own copies must not stand in for the cache.
    environment.variables["XDG_STATE_HOME"] = (root / (name + "-state")).string();
    arguments.emplace_back("--offline");
  } else {
    environment.variables["SKILLS_HOME"] = (root / (name + "-home")).string();
  }
  EXPECT_THAT(runIn(clone, arguments), Exits(exitCode));
  environment = own;
  return readFiles(clone / ".claude/skills");
}

std::uint64_t RemotesTest::fetchedBytes() const {
  std::uint64_t bytes = 0;
  for (const Path& entry : filesBelow(environment.cacheFolder() / "git")) {
    bytes += entry.extension() == ".pack" ? statusOf(entry).size : 0;
  }
  return bytes;
}

Files below(const std::string& folder, const Files& files) {
  Files moved;
  for (const auto& [path, content] : files) {
    moved[(Path(folder) / path).string()] = content;
  }
  return moved;
}

Files skillsNamed(const std::vector<std::string>& names, const std::string& body) {
  Files files;
  for (const std::string& name : names) {
    files[name + "/SKILL.md"] = skillText(name, body);
  }
  return files;
}

Files operator+(Files left, const Files& right) {
  left.insert(right.begin(), right.end());
  return left;
}

}  // namespace skills::test
