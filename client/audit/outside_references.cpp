#include <fmt/format.h>

#include "client/audit/audit.hpp"
#include "client/audit/paths.hpp"
#include "client/audit/text/text.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class ReferenceFinder {
 public:
  ReferenceFinder(const Referrer& referrer, SourceTree& source) : referrer_(referrer), source_(source) {
    for (RelativePath folder = referrer.folder;
         folder != referrer.pluginRoot.value_or(RelativePath()) && !folder.empty();) {
      folder = folder.parent();
      ancestors_.push_back(folder);
    }
  }

  std::vector<OutsideReference> run() {
    for (const auto& [path, file] : referrer_.files) {
      const bool isMarkdown = audit::isMarkdown(path);
      const bool isCommand = !referrer_.ownsFolder && path.text().ends_with(".toml");
      if (file.content.size() > limits::skillDocumentBytes.value ||
          !(isMarkdown || isCommand || audit::hasScriptExtension(path))) {
        continue;
      }
      const std::string text = file.content.bytes();
      readExtensionPaths(path, referrer_.ownsFolder ? "" : text);
      audit::LineReader lines(mayLeadOutside(text, isMarkdown) ? text : std::string_view(), isMarkdown);
      while (const audit::TextLine* line = lines.next()) {
        if (mayLeadOutside(line->text, isMarkdown)) {
          readLine(path, *line, isMarkdown);
        }
      }
    }
    return std::move(found_);
  }

 private:
  /// Spares most lines the search for paths.
  bool mayLeadOutside(std::string_view text, bool isMarkdown) const {
    if (text.find("CLAUDE_PLUGIN_ROOT") != std::string_view::npos) {
      return true;
    }
    for (auto slash = text.find('/', 1); isMarkdown && slash != text.npos;
         slash = text.find('/', slash + 1)) {
      std::size_t start = slash;
      while (start > 0 && (audit::isWordLetter(text[start - 1]) || text[start - 1] == '-')) {
        --start;
      }
      const std::string_view word = text.substr(start, slash - start);
      const auto holdsIt = [&](const RelativePath& folder) {
        return std::ranges::binary_search(source_.list(folder), word, {}, &SourceEntry::name);
      };
      if (word.empty() ? audit::endsWithAny(text.substr(0, slash), {"..", "}"})
                       : std::ranges::any_of(ancestors_, holdsIt)) {
        return true;
      }
    }
    return false;
  }

  void readLine(const RelativePath& file, const audit::TextLine& line, bool isMarkdown) {
    place_ = fmt::format("{}:{}", file.text(), line.number);
    if (!isMarkdown) {
      readRootMention("");
      return;
    }
    for (const audit::PathMention& mention : audit::pathMentions(line)) {
      const std::string& path = mention.path;
      if (audit::startsWithAny(path, {"${CLAUDE_PLUGIN_ROOT}/", "$CLAUDE_PLUGIN_ROOT/"})) {
        readRootMention(path.substr(path.find('/') + 1));
      } else if (audit::startsWithAny(path, {"{baseDir}/", "${CLAUDE_SKILL_DIR}/", "{SKILL_DIR}/"})) {
        readPath(path, path.substr(path.find('/') + 1), {}, false);
      } else if (path.find("../") != std::string::npos) {
        readPath(path, path, file.parent(), false);
      } else if (path.find('/') != std::string::npos && !path.starts_with('.') && audit::hasExtension(path)) {
        readPath(path, path, file.parent(), true);
      }
    }
    if (line.text.find("CLAUDE_PLUGIN_ROOT") != std::string_view::npos &&
        !audit::containsAny(line.text, {"CLAUDE_PLUGIN_ROOT}/", "CLAUDE_PLUGIN_ROOT/"})) {
      readRootMention("");
    }
  }

  /// An extension of Gemini CLI names its files by the place where that agent would install it.
  void readExtensionPaths(const RelativePath& file, std::string_view text) {
    place_ = file.text();
    for (const std::string_view opening : {"~/.gemini/extensions/", "${extensionPath}"}) {
      for (auto start = text.find(opening); start != text.npos; start = text.find(opening, start + 1)) {
        const std::string_view path = text.substr(start, text.find_first_of(" \r\n`\"')", start) - start);
        const auto slash = path.find('/', opening.size());
        const auto top = slash == path.npos || !referrer_.pluginRoot
                             ? std::nullopt
                             : referrer_.pluginRoot->resolve(split(path.substr(slash + 1), '/').front());
        if (top && exists(top)) {
          add(std::string(path.substr(0, slash)), referrer_.pluginRoot.value_or(RelativePath()), *top, false);
        }
      }
    }
  }

  /// Some skills only teach the variable, with paths that do not exist.
  void readRootMention(const std::string& rest) {
    const auto root = referrer_.pluginRoot;
    const std::string known = audit::isPattern(rest) ? "" : rest;
    if (root && exists(root->resolve(known))) {
      const RelativePath named = root->resolve(known).value_or(*root);
      add(std::string(pluginRootMention), *root, leadsNoFurther(named) ? neededFor(named) : *root, false);
    } else if (const auto target = root || known.empty() ? std::nullopt : findHigherUp(known)) {
      add(fmt::format("{}/{}", pluginRootMention, rest), *target, neededFor(*target), false);
    }
  }

  void readPath(const std::string& mention, const std::string& path, const RelativePath& from, bool isBare) {
    auto target = (referrer_.folder / from).resolve(path);
    if (path.find("../") == std::string::npos && !exists(target)) {
      target = referrer_.folder.resolve(path);
      target = exists(target) ? target : findHigherUp(path);
    }
    if (!target || !exists(target) || referrer_.folder.isWithin(*target) ||
        (referrer_.ownsFolder && (target->isWithin(referrer_.folder) || staysBeside(path, from)))) {
      return;
    }
    add(mention, *target, isBare && !audit::hasScriptExtension(*target) ? *target : neededFor(*target),
        isBare);
  }

  /// Installed skills lie side by side, so a path through the parent folder can survive.
  bool staysBeside(const std::string& path, const RelativePath& from) const {
    const RelativePath own = RelativePath::require(referrer_.folder.fileName());
    const auto beside =
        path.find("../") == std::string::npos ? RelativePath::parse(path) : (own / from).resolve(path);
    return beside && referrer_.neighbours.contains(std::string(split(beside->text(), '/').front()));
  }

  bool exists(const std::optional<RelativePath>& path) const {
    return path && source_.find(*path) != nullptr;
  }

  std::optional<RelativePath> findHigherUp(const std::string& path) const {
    const auto* folder =
        findIf(ancestors_, [&](const RelativePath& each) { return exists(each.resolve(path)); });
    return folder == nullptr ? std::nullopt : folder->resolve(path);
  }

  /// A script can use any file of its plugin, and so can a text that points outside its folder.
  bool leadsNoFurther(const RelativePath& path) const {
    return source_.find(path)->kind == SourceEntry::Kind::File && audit::hasExtension(path.text()) &&
           !audit::isSourceCode(path) && !audit::hasScriptExtension(path) &&
           !audit::containsAny(source_.read(path).content.bytes(), {"PLUGIN_ROOT", "../"});
  }

  /// A file often uses those beside it, but a note that names a test needs no others.
  RelativePath neededFor(const RelativePath& target) const {
    const bool isFolder = source_.find(target)->kind == SourceEntry::Kind::Folder;
    return isFolder || audit::isTestMaterial(target) || referrer_.folder.isWithin(target.parent())
               ? target
               : target.parent();
  }

  void add(std::string mention, const RelativePath& target, const RelativePath& needed, bool isBare) {
    if (printableLine(mention) == mention && mentions_.emplace(mention, needed).second) {
      found_.push_back({place_, std::move(mention), target, needed, isBare});
    }
  }

  const Referrer& referrer_;
  SourceTree& source_;
  /// The nearest first, up to the root of the plugin or the source.
  std::vector<RelativePath> ancestors_;
  std::string place_;
  std::set<std::pair<std::string, RelativePath>> mentions_;
  std::vector<OutsideReference> found_;
};

}  // namespace

std::vector<OutsideReference> findOutsideReferences(const Referrer& referrer, SourceTree& source) {
  return ReferenceFinder(referrer, source).run();
}

}  // namespace skills
