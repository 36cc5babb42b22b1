// Short strings that people type or files hold, and the merge of edited text. Tabs divide the input.
#include "support/text/text.hpp"

#include "client/audit/audit.hpp"
#include "client/installer/merge/merge.hpp"
#include "client/installer/merge/patch.hpp"
#include "client/sources/config.hpp"
#include "client/sources/source.hpp"
#include "client/workspace/policy.hpp"
#include "index/catalog/shards.hpp"
#include "index/catalog/words.hpp"
#include "registry-schema/skill_name.hpp"
#include "registry-schema/version.hpp"
#include "registry-schema/yaml.hpp"
#include "support/http/http.hpp"
#include "support/text/glob.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace skills::fuzz {
namespace {

void readAsText(std::string_view text) {
  const DecodedText decoded = decodeText(text);
  require(decoded.encoding == Encoding::Unknown ? text.ends_with(decoded.utf8) : isValidUtf8(decoded.utf8),
          "decoded text is UTF-8, or as it was");
  const std::string safe = printable(text);
  require(isValidUtf8(safe) && safe.find_first_of("\x1B\r\a") == std::string::npos,
          "printable text steers nothing");
  require(percentDecode(percentEncode(text)) == text, "percent-encoding reads back");
  const YamlResult yaml = parseYaml("key: " + yamlScalar(safe));
  require(!yaml.fault && yaml.root.textAt("key") == safe, "a YAML scalar reads back");
  for (const std::string& word : queryWords(text)) {
    stemOf(word);
  }
}

void readAsValue(std::string_view text, std::string_view other) {
  if (const auto path = RelativePath::parse(text)) {
    require(isWithin(("/root" / Path(path->text())).normal(), "/root"), "a path stays in its folder");
    path->resolve(other);
  }
  if (const auto name = SkillName::slug(text)) {
    require(RelativePath::parse(name->text()).value_or(RelativePath()).depth() == 1, "a slug is one folder");
  }
  const auto version = Version::parse(text);
  require(!version || Version::parse(version->text()) == version, "a version reads back");
  if (const auto range = VersionRange::parse(other); range && version) {
    range->matches(*version);
  }
  if (const auto time = parseTime(text)) {
    formatTime(*time);
  }
  parseDuration(text);
  parseByteSize(text);
  ShardId::parse(text);
}

void readAsPlace(std::string_view text, std::string_view other) {
  attempt([&] {
    const Source source = parseSource(text, {{{"HOME", "/home/user"}}, "/project"});
    const Source stored = mustAccept([&] { return parseStoredSource(source.text(), "/project"); });
    require(stored.identity() == source.identity(), "a source reads back");
  });
  displayUrl(text);
  isSameOrigin(text, resolveUrl(text, other).value_or(""));
  matchesSourcePattern(other, text);
  matchesPathGlob(other, text);
}

void readAsEdits(std::string_view base, std::string_view local, std::string_view upstream) {
  mergeText(base, local, upstream);
  require(mergeText(base, local, base).text == local, "a merge keeps a local edit");
  require(mergeText(base, base, upstream).text == upstream, "a merge takes an upstream edit");
}

void readAsPatch(std::string_view input, std::string_view before, std::string_view after) {
  const RelativePath path = RelativePath::require("a file.md");
  FileTree files{{path, {Blob(std::string(before))}}};
  attempt([&] {
    FileTree scratch = files;
    parsePatch(input, "input").files.front().applyTo(scratch);
  });
  readFileAccess(path, {Blob(std::string(input))}, true);
  const FileTree wanted{{path, {Blob(std::string(after))}}};
  attempt([&] {
    const std::string text = formatPatch(files, wanted);
    if (!text.empty() && input.find('\r') == std::string_view::npos) {
      const Patch patch = mustAccept([&] { return parsePatch(text, "patch"); });
      require(patch.files.front().applyTo(files) && files == wanted, "a patch reads back");
    }
  });
}

}  // namespace

void fuzzText(std::string_view input) {
  std::vector<std::string_view> parts = split(input, '\t');
  parts.resize(3);
  readAsText(input);
  readAsValue(parts[0], parts[1]);
  readAsPlace(parts[0], parts[1]);
  readAsEdits(parts[0], parts[1], parts[2]);
  readAsPatch(input, parts[0], parts[1]);
}

}  // namespace skills::fuzz
