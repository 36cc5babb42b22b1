#include "tests/bench/registry/synthetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "index/publisher.hpp"
#include "support/files/file_tree.hpp"

namespace skills::bench {
namespace {

constexpr std::size_t vocabularySize = 100'000;
/// Each commit rewrites every bin and shard, but holds its plugins in memory: about 1 GB for these.
constexpr std::uint64_t pluginsInACommit = 500'000;

/// A word that no other number gives.
std::string spell(std::uint64_t number) {
  constexpr std::string_view consonants = "bcdfghjklmnprstvw";
  constexpr std::string_view vowels = "aeiou";
  std::string word;
  for (number += consonants.size() * vowels.size(); number > 0; number /= consonants.size() * vowels.size()) {
    word += consonants[number % consonants.size()];
    word += vowels[number / consonants.size() % vowels.size()];
  }
  return word;
}

/// A release of one skill with a page of text.
PublishedVersion addRelease(Publisher& publisher, const std::string& name, Language& language) {
  const RelativePath folder = RelativePath::require("skills/" + name);
  const FileTree files{{RelativePath::require(".claude-plugin/plugin.json"),
                        {Blob(fmt::format(R"({{"name": "{}", "version": "1.0.0"}})", name))}},
                       {folder / "SKILL.md",
                        {Blob(fmt::format("---\nname: {}\ndescription: A sample.\n---\n{}\n", name,
                                          language.sentence(900)))}}};
  return {.version = "1.0.0",
          .date = currentTime(),
          .archive = publisher.addArchive(files),
          .skills = {{name, "A sample.", folder, treeDigest(subtree(files, folder))}}};
}

PluginDocument makePlugin(std::uint64_t number, PublishedVersion release, Language& language) {
  // The last word stands for an owner's name: a million of them make the vocabulary as large as a real one.
  const std::string topic = fmt::format("{}-{}", language.word(), language.word());
  PluginListing listing{.name = fmt::format("{}-{}x", topic, spell(number)),
                        .description = language.sentence(20),
                        .keywords = {language.word(), language.word(), language.word()},
                        .category = spell(number % 30),
                        .license = "MIT"};
  if (number % 100 == 0 && number <= 500) {
    listing.description += fmt::format(" {}.", rareWord);
  }
  release.skills.front().name = topic;
  release.skills.front().description = language.sentence(30);
  return {std::move(listing), {std::move(release)}};
}

}  // namespace

std::string sampleName(int number) {
  return fmt::format("sample-{}", number);
}

Language::Language() {
  std::vector<double> weights;
  for (std::size_t rank = 0; rank < vocabularySize; ++rank) {
    words_.push_back(spell(rank));
    weights.push_back(1.0 / static_cast<double>(rank + 1));
  }
  ranks_ = {weights.begin(), weights.end()};
}

std::string Language::sentence(int wordCount) {
  std::string text = word();
  while (--wordCount > 0) {
    text.append(" ").append(word());
  }
  return text + ".";
}

SyntheticRegistry::SyntheticRegistry(const Path& workFolder, std::uint64_t size)
    : plugins(size),
      folder(workFolder / "served" / std::to_string(size)),
      keys(workFolder / "keys" / std::to_string(size)) {}

void SyntheticRegistry::generate() const {
  const Path doneMark = keys.string() + ".complete";
  if (statusOf(doneMark).exists()) {
    return;
  }
  removeTree(folder);
  removeTree(keys);
  const PublisherOptions options{.folder = folder, .keys = keys, .timestampLifetime = std::chrono::days(300)};
  createRegistry(options, {.name = "bench"});
  Reporter silent;
  Language language;
  PublishedVersion shared;
  {
    Publisher publisher(options, silent);
    for (int number = 0; number < sampleCount; ++number) {
      shared = addRelease(publisher, sampleName(number), language);
      publisher.addDocument({{.name = sampleName(number), .description = "A sample."}, {shared}});
    }
    publisher.commit();
  }
  for (std::uint64_t number = sampleCount; number < plugins;) {
    fmt::print(stderr, "generating {} plugins: {} done\n", plugins, number);
    Publisher publisher(options, silent);
    for (const auto end = std::min(plugins, number + pluginsInACommit); number < end; ++number) {
      publisher.addDocument(makePlugin(number, shared, language));
    }
    publisher.commit();
  }
  replaceFile(doneMark, "");
}

std::string SyntheticRegistry::fingerprint() const {
  return Digest::of(readFile(folder / "metadata/1.root.json")).hex();
}

}  // namespace skills::bench
