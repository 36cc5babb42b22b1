#include "client/audit/plugins/plugin_subject.hpp"

#include "registry-schema/tree_links.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

/// The 3 of "… line 3, column 1: …", or 0.
std::size_t lineNamedIn(const std::vector<std::string_view>& words) {
  for (std::size_t index = 1; index < words.size(); ++index) {
    if (words[index - 1] == "line") {
      return parseUnsigned(words[index].substr(0, words[index].find_first_of(",:"))).value_or(0);
    }
  }
  return 0;
}

}  // namespace

bool PluginSubject::hasFile(std::string_view path) const {
  return findFirstFile(tree, plugin.root, {path}).has_value();
}

std::string PluginSubject::read(std::string_view path) const {
  return readManifestBytes(tree, resolveLinks(tree, plugin.root / path).path);
}

void PluginSubject::report(const char* id, FindingLevel level, std::string_view message) const {
  Finding finding{id, level, audit.skill, ".", 0, printableLine(message)};
  const std::string text = finding.message;
  const std::vector<std::string_view> words = split(text, ' ');
  for (const std::string_view word : words) {
    auto path = RelativePath::parse(word.substr(0, word.find_first_of(":,;")));
    // Readers name a file from the plugin's root, or from the tree's.
    if (path && path->isWithin(plugin.root) && !hasFile(path->text())) {
      path = path->relativeTo(plugin.root);
    }
    if (path && path->text().find('.') != std::string::npos && hasFile(path->text())) {
      finding.file = path->text();
      finding.line = lineNamedIn(words);
      if (word.data() == text.data() && words.size() > 1) {
        finding.message = text.substr(word.size() + 1);
      }
      break;
    }
  }
  audit.findings.push_back(std::move(finding));
}

void PluginSubject::attempt(const char* id, FindingLevel level, const std::function<void()>& check) const {
  try {
    check();
  } catch (const Error& error) {
    rethrowIfUnread(error);
    report(id, level, error.what());
  }
}

void PluginSubject::checkJson(const char* id, std::string_view path,
                              const std::function<void(const JsonReader&)>& check) const {
  attempt(id, FindingLevel::Error, [&] {
    if (hasFile(path)) {
      const JsonOrigin origin{std::string(path)};
      const Json document = parseEditedJson(read(path), origin);
      check(JsonReader(document, origin));
    }
  });
}

}  // namespace skills::audit
